// One table gives the keys their meaning, the help and the bottom line.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tui/widgets/line.hpp"

namespace fabric_inspect::tui {

// clang-format off
enum class Action : std::uint8_t {
  quit, help, next_view, previous_view, numbered_view, open, back,
  up, down, left, right, page_up, page_down, first, last,
  filter, choose_order, next_order, previous_order, reverse, units,
  pause, slower, faster, step_back, step_on, leap_back, leap_on, go_to
};
// clang-format on

/// A key is the character that it types, or a name such as "Enter", "Shift-Tab" or "F6".
std::optional<Action> action_of(std::string_view key);

Lines draw_help(int width);
Line draw_main_keys(int width);

}  // namespace fabric_inspect::tui
