// The lines above every view.
#pragma once

#include <string>

#include "tui/widgets/sheet.hpp"

namespace fabric_inspect::tui {

/// "ibtop  SIMULATED  40 hosts, 20 switches, 600 links".
Line describe_fabric(const Scene& scene);

/// "healthy", or "1 down, 2 erring, congested at 1 port".
Line describe_health(const Scene& scene);

/// With a sparkline of the given length.
Line describe_traffic(const ViewContext& context, int history_length);

/// Each notice on a line of its own, as far as `room` goes; wrapped where there is room to spare.
Lines draw_notices(const Scene& scene, Size room);

}  // namespace fabric_inspect::tui
