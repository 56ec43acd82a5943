// Both throw a Failure where nothing could be measured. After the first result, it goes in the Measurements.
#pragma once

#include <string>

#include "rtt/control.hpp"
#include "rtt/test_plan.hpp"

namespace fabric_inspect::rtt {

/// Against `ibrtt serve`.
Measurements measure_host(const std::string& host, const TestPlan& plan, const Control& control);

/// Against a second thread. Its port is the first one's unless the plan names another.
Measurements measure_loopback(TestPlan plan, Duration timeout);

}  // namespace fabric_inspect::rtt
