#pragma once

#include <cstdint>
#include <functional>

#include "mad/scheduler.hpp"
#include "survey/counter_reader.hpp"

namespace fabric_inspect::survey {

enum class Ownership : std::uint8_t {
  confirmed,
  lid_moved,     // the device has another LID now, or none
  device_moved,  // another device is at the end of its route
  unknown,
};

/// Asks by directed route whether the target still has its LID. Answers of other classes carry no GUID.
void check_lid_owner(mad::Scheduler& scheduler, const CounterTarget& target, const mad::DirectedRoute& route,
                     const std::function<void(Ownership)>& then);

}  // namespace fabric_inspect::survey
