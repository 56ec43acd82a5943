// Modules and error rates, which --physical reads.
#pragma once

#include <span>

#include "tui/widgets/sheet.hpp"

namespace fabric_inspect::tui {

/// Whether anything has been asked for that these sheets show.
bool has_physical_readings(const Scene& scene);
bool has_physical_readings(const Scene& scene, Slot port);

/// Every link, worst margin first.
Sheet cables_sheet(const ViewContext& context);

/// The lanes, the FEC histogram and the module of each end of one link.
Sheet link_signal_sheet(const ViewContext& context, std::span<const Group> ends);

}  // namespace fabric_inspect::tui
