#include "common/wrapping.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::cli {

std::vector<std::string_view> wrap_text(std::string_view text, std::size_t columns) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = fit_width(text, std::max<std::size_t>(columns, 2));
    if (line.size() < text.size() && text[line.size()] != ' ') {
      const std::size_t blank = line.rfind(' '), comma = line.rfind(',');
      const bool is_blank_late = blank != line.npos && (comma == line.npos || 2 * blank > line.size());
      if (is_blank_late || comma != line.npos) line = line.substr(0, (is_blank_late ? blank : comma) + 1);
    }
    lines.push_back(trim(line));
    text = trim(text.substr(line.size()));
  }
  return lines;
}

}  // namespace fabric_inspect::cli
