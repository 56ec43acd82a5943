// Numbers as words and as pictures.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tui/widgets/line.hpp"

namespace fabric_inspect::tui {

enum class Unit : bool { bits, bytes };

/// Shares from 0 to 1, oldest first.
using Series = std::vector<std::optional<float>>;

/// Three digits and a decimal prefix: "950", "1.20k", "372G".
std::string brief_number(double number);

/// "372 Gb/s" or "46.5 GB/s".
Line rate_figure(std::optional<double> bytes_per_second, Unit unit);

/// "37%", and "<1%" for what is not quite nothing.
std::string percent(double share);

/// Green, until a link is nearly full.
Tone load_tone(double share);

/// One of eight heights.
std::string_view level_symbol(double share);

/// A bar that ends in its percentage. With a width of 0, only that.
Line load_bar(std::optional<double> share, int width);

/// One column for each value; blank where it is unknown.
Line sparkline(const Series& series, Tone (*tone_of)(double) = load_tone);

/// Columns that the axis of a graph takes.
inline constexpr int kAxisWidth = 5;

/// A sparkline of several rows, scaled to its peak.
Lines graph(const Series& series, int height);

}  // namespace fabric_inspect::tui
