#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fabric_inspect::cli {

/// Printable text in lines of at most so many columns. It breaks at a blank, else after a comma, else anywhere.
std::vector<std::string_view> wrap_text(std::string_view text, std::size_t columns);

}  // namespace fabric_inspect::cli
