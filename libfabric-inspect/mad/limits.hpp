#pragma once

#include "mad/transport.hpp"

namespace fabric_inspect::mad {

/// SMPs get the smaller share: they travel on a lane without flow control, and a switch answers them from one small
/// processor that the subnet manager needs too.
struct Limits {
  RetryPolicy retry;
  unsigned smp_window = 16;
  unsigned gmp_window = 128;
  unsigned smps_per_device = 2;
  unsigned gmps_per_device = 4;
};

}  // namespace fabric_inspect::mad
