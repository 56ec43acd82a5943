#include "saved/damage.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace fabric_inspect::saved {

void Damage::add(std::string_view part, std::size_t line) {
  ++by_part_.try_emplace(std::string(part), Lines{line}).first->second.count;
}

std::vector<Gap> Damage::gaps() const {
  std::vector<Gap> gaps;
  for (const auto& [part, lines] : by_part_) {
    const std::string others =
        lines.count == 1 ? "" : fmt::format(", like {} after it", counted(lines.count - 1, "line"));
    gaps.push_back({{}, Cause::unreadable_line, fmt::format("line {} of {} is damaged{}", lines.first, part, others)});
  }
  return gaps;
}

}  // namespace fabric_inspect::saved
