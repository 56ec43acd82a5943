// srun passes a task's output on in pieces of 1,024 bytes, and mixes the pieces of long lines from different hosts. A
// line that names its pieces by their checksums can be put together again.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace fabric_inspect::checks {

/// Gives a JSON object on one line a second member, "pieces". Its first must hold no comma. A line of more than 56
/// pieces is returned as it is.
std::string with_piece_sums(std::string_view line);

/// As for_each_line, but a line with such sums comes whole, under the number of the line that has its start.
void for_each_mended_line(std::string_view text, const std::function<void(std::string_view, std::size_t)>& visit);

}  // namespace fabric_inspect::checks
