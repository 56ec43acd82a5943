#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>

#include "model/ids.hpp"

namespace fabric_inspect::cli {

struct ListedDevice {
  NodeId id;
  std::string name;
  std::optional<std::string> host;
  std::optional<Lid> lid;
};

/// Indented, a line for each. Unless `in_full`, many are folded into a host list as far as their names allow.
void print_device_list(std::ostream& out, std::span<const ListedDevice> devices, bool in_full);

}  // namespace fabric_inspect::cli
