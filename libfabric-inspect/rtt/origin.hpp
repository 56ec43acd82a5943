#pragma once

#include "rtt/station.hpp"
#include "rtt/test_plan.hpp"

namespace fabric_inspect::rtt {

class Channel;

/// The measuring end of a session. It adds each result to `into` as it comes, so that a Failure loses none, and tells
/// the other end before it throws.
void measure(Channel& channel, const Station& station, const TestPlan& plan, Measurements& into);

}  // namespace fabric_inspect::rtt
