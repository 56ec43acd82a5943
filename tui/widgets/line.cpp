#include "tui/widgets/line.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"

namespace fabric_inspect::tui {
namespace {

// clang-format off
constexpr auto kTwins = std::to_array<std::pair<std::string_view, char>>({
    {"▁", '_'}, {"▂", ','}, {"▃", '-'}, {"▄", ':'}, {"▅", '='}, {"▆", '+'}, {"▇", '*'}, {"█", '#'},
    {"━", '#'}, {"╸", '='}, {"─", '-'}, {"│", '|'}, {"┤", '|'}, {"└", '`'}, {"├", '|'},
    {"·", '.'}, {"…", '~'}, {"×", 'x'}, {"▼", 'v'}, {"▲", '^'}, {"›", '>'}, {"→", '>'}, {"←", '<'},
});
// clang-format on

std::string replace_beyond_ascii(std::string_view text, auto otherwise) {
  std::string result;
  while (!text.empty()) {
    std::size_t size = 1;
    while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
    const std::string_view character = text.substr(0, size);
    const auto twin = std::ranges::find(kTwins, character, &std::pair<std::string_view, char>::first);
    result += size == 1              ? std::string(character)
              : twin != kTwins.end() ? std::string(1, twin->second)
                                     : otherwise(character);
    text.remove_prefix(size);
  }
  return result;
}

}  // namespace

Line& Line::add(std::string_view text, Tone tone) {
  if (text.empty()) return *this;
  Span& span = spans_.emplace_back(Span{printable(text), tone});
  span.width = static_cast<int>(display_width(span.text));
  width_ += span.width;
  return *this;
}

Line& Line::add(const Line& more) {
  spans_.insert(spans_.end(), more.spans_.begin(), more.spans_.end());
  width_ += more.width_;
  return *this;
}

Line& Line::add_item(const Line& item) {
  if (width_ > 0 && item.width_ > 0) add(", ", Tone::dim);
  return add(item);
}

Line& Line::fit(int width, Align align) {
  if (width <= 0) return *this = {};
  if (width_ > width) {
    while (width_ - spans_.back().width >= width) {
      width_ -= spans_.back().width;
      spans_.pop_back();
    }
    const Span last = spans_.back();
    spans_.pop_back();
    width_ -= last.width;
    add(std::string(fit_width(last.text, width - width_ - 1)) + "…", last.tone);
    spans_.back().is_inverse = last.is_inverse;
  }
  Line padding(std::string(width - width_, ' '));
  return align == Align::left ? add(padding) : *this = padding.add(*this);
}

Line& Line::invert() {
  for (Span& span : spans_) span.is_inverse = true;
  return *this;
}

std::string Line::text() const {
  std::string text;
  for (const Span& span : spans_) text += span.text;
  return text;
}

Line spread(Line left, const Line& right, int width) {
  return left.fit(width - right.width() - 1).add(" ").add(right).fit(width);
}

Line shortened(std::string_view name, int width) {
  const auto excess = static_cast<int>(display_width(name)) - width;
  if (width == 0 || excess <= 0) return {name};
  const int head = (width - 1) / 3;
  std::string_view tail = name.substr(fit_width(name, head + excess + 1).size());
  // A wide character may lie across the cut.
  if (static_cast<int>(display_width(tail)) > width - 1 - head)
    tail = name.substr(fit_width(name, head + excess + 2).size());
  return Line(fit_width(name, head)).add("…").add(tail);
}

Lines wrap(std::string_view text, int width, Tone tone) {
  Lines lines;
  for (const std::string_view each : split(text, " ")) {
    const Line next(each, tone);
    if (lines.empty() || lines.back().width() + 1 + next.width() > width) {
      lines.push_back(next);
    } else {
      lines.back().add(" ").add(next);
    }
  }
  return lines;
}

std::string with_ascii_symbols(std::string_view text) {
  return replace_beyond_ascii(text, [](std::string_view other) { return std::string(other); });
}

std::string as_ascii(std::string_view text) {
  return replace_beyond_ascii(text, [](std::string_view other) { return std::string(display_width(other), '?'); });
}

}  // namespace fabric_inspect::tui
