// The CableInfo SMP, which reads the module of a device that has no register for it.
#pragma once

#include "survey/physical/register_access.hpp"

namespace fabric_inspect::survey {

/// Its maker has retired it, and keeps it from NDR and XDR devices without saying why.
bool may_be_asked_for_cable_info(const Node& node);

/// Gives `otherwise` where the device does not announce it. The target must have a route.
void read_cable_info(RegisterAccess& access, RegisterAccess::Device& device, const SlowTarget& target,
                     SlowResult otherwise, SlowReader::Handler handler);

}  // namespace fabric_inspect::survey
