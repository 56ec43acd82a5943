#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace fabric_inspect {

/// Calls `visit(line, number)` for each line, without its end. Lines end in LF or CR, or in CRs and then LF, which is
/// what terminal logs hold.
void for_each_line(std::string_view text, auto visit) {
  std::size_t number = 0;
  while (!text.empty()) {
    std::string_view row = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(row.size() + 1, text.size()));
    while (row.ends_with('\r')) row.remove_suffix(1);
    for (std::size_t end = row.find('\r'); end != std::string_view::npos; end = row.find('\r')) {
      visit(row.substr(0, end), ++number);
      row.remove_prefix(end + 1);
    }
    visit(row, ++number);
  }
}

}  // namespace fabric_inspect
