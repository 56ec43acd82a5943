#pragma once

#include <memory>
#include <string>

#include "mad/port_choice.hpp"
#include "monitor/live/sampler.hpp"

namespace fabric_inspect::monitor {

/// This host's own adapters, RoCE included, from sysfs. Each is a node without peers, named as the kernel names it.
std::unique_ptr<Sampler> local_sampler(std::string sysfs, mad::PortWish only = {});

}  // namespace fabric_inspect::monitor
