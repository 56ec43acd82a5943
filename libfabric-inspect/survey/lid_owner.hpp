#pragma once

#include <cstdint>
#include <functional>
#include <set>

#include "mad/scheduler.hpp"
#include "survey/counter_reader.hpp"

namespace fabric_inspect {

/// Which LIDs more than one node has, each port counting with its whole range. An answer from there could be either's.
class SharedLids {
 public:
  explicit SharedLids(const Fabric& fabric);
  bool contains(Lid lid) const { return shared_.contains(lid); }

 private:
  std::set<Lid> shared_;
};

enum class Ownership : std::uint8_t {
  confirmed,
  lid_moved,     // the device has another LID now, or none
  device_moved,  // another device is at the end of its route
  unknown,
};

/// Asks by directed route whether the target still has its LID. Answers of other classes carry no GUID.
void check_lid_owner(mad::Scheduler& scheduler, const CounterTarget& target, const mad::Route& route,
                     const std::function<void(Ownership)>& then);

}  // namespace fabric_inspect
