// The words in which OpenSM and ibdiagnet's text files give a link's state and rate.
#pragma once

#include <optional>
#include <string_view>

#include "model/port.hpp"

namespace fabric_inspect::saved {

/// Gb/s of one lane: "2.5", "FDR10", "100".
std::optional<Speed> parse_lane_speed(std::string_view text);
/// "4x".
std::optional<Width> parse_width(std::string_view text);
/// "ACT", "ARM", "INI", "DWN".
std::optional<PortState> parse_logical_state(std::string_view text);
/// "LINK UP", "POLL", "DISABLE".
std::optional<PhysicalState> parse_physical_state(std::string_view text);

}  // namespace fabric_inspect::saved
