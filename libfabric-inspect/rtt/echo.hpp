#pragma once

#include <cstdint>

#include "base/time.hpp"
#include "rtt/station.hpp"

namespace fabric_inspect::rtt {

class Channel;

/// What one origin may take.
struct Allowance {
  std::uint32_t bytes = 0;
  Duration time{};
};

/// The answering end of a session, on those of the station's ports that the wish allows. It trusts nothing that the
/// origin says, and tells it before it throws a Failure.
void answer(Channel& channel, const Station& station, const verbs::PortWish& wish, const Allowance& allowance);

}  // namespace fabric_inspect::rtt
