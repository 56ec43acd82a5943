// The views as plain tables.
#pragma once

#include <iosfwd>
#include <span>

#include "tui/views/views.hpp"

namespace fabric_inspect::tui {

/// The header, then each view in full.
void print_scene(std::ostream& out, const Scene& scene, std::span<const View> views, Unit unit);

}  // namespace fabric_inspect::tui
