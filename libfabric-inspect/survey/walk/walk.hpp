#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "mad/scheduler.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::survey {

/// Called often while a survey runs, with what it counts so far: 120, "nodes found".
using Progress = std::function<void(std::size_t count, std::string_view what)>;

/// Finds the whole subnet by directed route, so it needs no subnet manager. What does not answer becomes a gap.
/// Throws AccessError where even the local port is silent.
Fabric walk(mad::Scheduler& scheduler, const Progress& progress = {});

}  // namespace fabric_inspect::survey
