// What people write in the cells of a cabling plan.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/ids.hpp"
#include "model/link_rate.hpp"

namespace fabric_inspect::diff {

/// An older spreadsheet's "CSV" is in the code page of its country.
bool is_utf8(std::string_view cell);

/// On one line, without outer blanks or a formula's guard, and safe to show.
std::string tidy_cell(std::string cell);

/// Empty, or such as "-", "n/a" or "spare".
bool is_placeholder(std::string_view cell);

struct PortCell {
  std::string_view adapter;
  std::optional<PortNumber> number;
  std::string label{};
};

/// "7", "07", "7.0", "P7", "Port 7", "#7", "mlx5_0", "mlx5_0/1", a panel's label, or a placeholder.
std::optional<PortCell> parse_port_cell(std::string_view cell);

/// "4xHDR", "HDR", "HDR100", "200G", "100G EDR", "200 Gb/sec (4X HDR)", or a lane's figure, as in "4X 53.125 Gbps".
/// Throws InputError where the figure could be either.
std::optional<LinkRate> parse_rate_cell(std::string_view cell);

}  // namespace fabric_inspect::diff
