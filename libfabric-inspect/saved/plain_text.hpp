#pragma once

#include <string>
#include <string_view>

namespace fabric_inspect::saved {

/// Undoes a mail program's typography, and drops a terminal's colour codes.
std::string as_plain_text(std::string_view text);

}  // namespace fabric_inspect::saved
