#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace fabric_inspect::diff {

/// Which cell of a cabling plan's rows holds what.
struct PlanColumns {
  struct End {
    std::size_t name = 0;
    std::optional<std::size_t> adapter;  // of the host that `name` holds
    std::optional<std::size_t> port;     // a host's may be left out
  };

  std::array<End, 2> ends;
  std::optional<std::size_t> rate;
  std::vector<std::size_t> known;  // all these, and the GUIDs; any other column is a note
};

/// Nothing unless the row is the headings of a cable's two ends: "from_name", "Source Port", "Device B", "Host".
std::optional<PlanColumns> find_plan_columns(const std::vector<std::string>& headings);

/// For a row that is nearly that: "2 names (From, To) and 1 port (Port)".
std::optional<std::string> describe_near_headings(const std::vector<std::string>& headings);

}  // namespace fabric_inspect::diff
