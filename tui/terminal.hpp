// All that knows of ncurses.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "base/time.hpp"
#include "tui/widgets/line.hpp"

struct screen;

namespace fabric_inspect::tui {

struct KeyPress {
  std::string key;  // as action_of() takes it
};
struct Click {
  Point point;
};
struct Wheel {
  int rows;
};
struct HangUp {};
using Input = std::variant<KeyPress, Click, Wheel, HangUp>;

/// Takes over the screen, and gives it back however the program ends. There is one at a time.
class Terminal {
 public:
  /// Throws InputError where ncurses does not know the terminal.
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  Size size() const;
  std::optional<Input> read(Duration timeout);
  void show(const Lines& lines);

 private:
  ::screen* screen_ = nullptr;
  bool is_utf8_;
  bool has_colour_ = false;
};

/// Whether a dashboard can run on standard input and output.
bool has_screen();
bool locale_is_utf8();

}  // namespace fabric_inspect::tui
