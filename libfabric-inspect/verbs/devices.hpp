#pragma once

#include <string>
#include <vector>

#include "verbs/handles.hpp"
#include "verbs/port.hpp"

namespace fabric_inspect::verbs {

/// Every port of the InfiniBand and RoCE devices that this process can open. Throws a Failure where there is none.
std::vector<DevicePort> list_device_ports();

/// Throws the Failure for which list_device_ports() leaves out a device that this host has.
void check_opens(const std::string& name);

/// Throws Failure.
Handle<ibv_context> open_device(const std::string& name);

/// Throws the Failure that explains a verbs call's errno. `action` follows "cannot".
[[noreturn]] void explain_refusal(const std::string& action, int error_number);

}  // namespace fabric_inspect::verbs
