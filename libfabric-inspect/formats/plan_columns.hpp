#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace fabric_inspect {

/// Which cell of a cabling plan's rows holds what.
struct PlanColumns {
  std::array<std::size_t, 2> names{};
  std::array<std::size_t, 2> ports{};
  std::optional<std::size_t> rate;
  std::vector<std::size_t> notes;
};

/// Nothing unless the row is the headings of two names and two ports: "from_name", "Source Port", "Device B", "Host".
std::optional<PlanColumns> find_plan_columns(const std::vector<std::string>& headings);

}  // namespace fabric_inspect
