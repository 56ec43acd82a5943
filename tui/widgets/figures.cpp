#include "tui/widgets/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace fabric_inspect::tui {
namespace {

constexpr std::array<std::string_view, 9> kEighths{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

std::string with_prefix(double number, std::string_view gap) {
  constexpr std::array<std::string_view, 7> prefixes{"", "k", "M", "G", "T", "P", "E"};
  std::size_t prefix = 0;
  for (; number >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) number /= 1000;
  const int decimals = prefix == 0 || number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}{}{}", number, decimals, gap, prefixes[prefix]);
}

std::string repeated(std::string_view symbol, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += symbol;
  return text;
}

}  // namespace

std::string brief_number(double number) { return with_prefix(number, ""); }

Line rate_figure(std::optional<double> bytes_per_second, Unit unit) {
  if (!bytes_per_second) return {"-", Tone::dim};
  const bool in_bits = unit == Unit::bits;
  return {with_prefix(*bytes_per_second * (in_bits ? 8 : 1), " ") + (in_bits ? "b/s" : "B/s"),
          *bytes_per_second > 0 ? Tone::plain : Tone::dim};
}

std::string percent(double share) { return share > 0 && share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share); }

Tone load_tone(double share) {
  if (share < 0.005) return Tone::dim;
  return share < 0.7 ? Tone::good : share < 0.9 ? Tone::warning : Tone::bad;
}

std::string_view level_symbol(double share) { return kEighths[std::clamp(std::lround(share * 8), 1L, 8L)]; }

Line load_bar(std::optional<double> share, int width) {
  Line figure = share ? Line(percent(*share), *share > 0 ? Tone::plain : Tone::dim) : Line("-", Tone::dim);
  const int length = width - 5;
  if (length <= 0) return figure;
  if (!share) return figure.fit(width, Align::right);
  const auto halves = static_cast<int>(std::lround(std::min(*share, 1.0) * length * 2));
  return Line(repeated("━", halves / 2) + repeated("╸", halves % 2), load_tone(*share))
      .add(repeated("·", length - (halves + 1) / 2), Tone::dim)
      .add(figure.fit(5, Align::right));
}

Line sparkline(const Series& series, Tone (*tone_of)(double)) {
  Line line;
  for (const auto share : series) line.add(share ? level_symbol(*share) : " ", tone_of(share.value_or(0)));
  return line;
}

Lines graph(const Series& series, int height) {
  constexpr std::array scales{0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0};
  const double peak = series.empty() ? 0 : std::ranges::max(series).value_or(0);
  const double top = *std::ranges::lower_bound(scales, std::min(peak, 1.0));
  Lines lines;
  for (int row = height - 1; row >= 0; --row) {
    const std::string label = row == height - 1 ? percent(top) + "┤" : row == 0 ? "0┤" : "│";
    Line& line = lines.emplace_back(Line(label, Tone::dim).fit(kAxisWidth, Align::right));
    for (const auto share : series) {
      // The bottom row tells nothing from unknown.
      const long eighths = share ? std::max(1L, std::lround(*share / top * height * 8)) : 0;
      line.add(kEighths[std::clamp(eighths - row * 8L, 0L, 8L)], load_tone(share.value_or(0)));
    }
  }
  return lines;
}

}  // namespace fabric_inspect::tui
