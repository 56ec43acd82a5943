#include "common/colour.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace fabric_inspect::cli {
namespace {

bool colour_is_off = false;

}  // namespace

void turn_colour_off() { colour_is_off = true; }

bool user_wants_colour() {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return (no_color == nullptr || *no_color == '\0') && terminal != nullptr && std::string_view(terminal) != "dumb";
}

std::string paint(std::string_view text, Tone tone) {
  static const bool enabled = ::isatty(STDOUT_FILENO) != 0 && user_wants_colour();
  constexpr std::array<int, 6> codes{0, 1, 2, 32, 33, 31};
  if (!enabled || colour_is_off || tone == Tone::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(tone)], text);
}

}  // namespace fabric_inspect::cli
