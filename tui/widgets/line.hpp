// What is on the screen, as plain values. Only terminal.cpp knows of ncurses.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/table.hpp"

namespace fabric_inspect::tui {

using cli::Align;
using cli::Tone;

struct Size {
  int width = 0;
  int height = 0;
  friend bool operator==(Size, Size) = default;
};

struct Point {
  int x = 0;
  int y = 0;
};

struct Span {
  std::string text;
  Tone tone = Tone::plain;
  bool is_inverse = false;
  int width = 0;
};

class Line {
 public:
  Line() = default;
  Line(std::string_view text, Tone tone = Tone::plain) { add(text, tone); }

  /// The text may be anything: it is made printable.
  Line& add(std::string_view text, Tone tone = Tone::plain);
  Line& add(const Line& more);
  /// With a separator, unless the line is still empty.
  Line& add_item(const Line& item);
  /// Pads, or cuts with an ellipsis.
  Line& fit(int width, Align align = Align::left);
  Line& invert();

  int width() const { return width_; }
  const std::vector<Span>& spans() const { return spans_; }
  std::string text() const;

 private:
  std::vector<Span> spans_;
  int width_ = 0;
};

using Lines = std::vector<Line>;

inline void append(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

/// `right` at the right edge. Where both do not fit, `left` is cut.
Line spread(Line left, const Line& right, int width);

/// Cut in the middle, since names differ most at their ends. A width of 0 cuts nothing.
Line shortened(std::string_view name, int width);

/// Breaks between words.
Lines wrap(std::string_view text, int width, Tone tone = Tone::plain);

/// Each of the dashboard's own symbols becomes its ASCII twin.
std::string with_ascii_symbols(std::string_view text);
/// The same, and whatever else is not ASCII becomes as many question marks as it is wide.
std::string as_ascii(std::string_view text);

}  // namespace fabric_inspect::tui
