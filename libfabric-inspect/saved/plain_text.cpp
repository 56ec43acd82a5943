#include "saved/plain_text.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace fabric_inspect::saved {

std::string as_plain_text(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 6> marks{
      {{"\u00A0", ' '}, {"\u201C", '"'}, {"\u201D", '"'}, {"\u2018", '\''}, {"\u2019", '\''}, {"\u2013", '-'}}};
  std::string plain;
  while (!text.empty()) {
    if (text.starts_with("\x1b[")) {
      text.remove_prefix(std::min(text.find_first_not_of("0123456789;?", 2), text.size() - 1) + 1);
      continue;
    }
    const auto* mark = std::ranges::find_if(marks, [&](const auto& each) { return text.starts_with(each.first); });
    plain += mark == marks.end() ? text[0] : mark->second;
    text.remove_prefix(mark == marks.end() ? 1 : mark->first.size());
  }
  return plain;
}

}  // namespace fabric_inspect::saved
