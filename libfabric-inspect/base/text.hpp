#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fabric_inspect {

/// Makes any bytes safe to show: valid UTF-8 in which control characters, invisible formatting and stray bytes are
/// spelt out, as in `\x1b`. Applying it twice changes nothing. Text from devices and files passes through it on entry.
std::string printable(std::string_view bytes);

/// Terminal columns that printable text takes.
std::size_t display_width(std::string_view text);

/// The longest start of printable text that fits so many columns.
std::string_view fit_width(std::string_view text, std::size_t columns);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
bool contains_ignoring_case(std::string_view text, std::string_view part);

/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");
std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// Two lower-case digits for each byte.
std::string hexadecimal(std::span<const std::uint8_t> bytes);

/// Orders as people count: node2 before node10.
bool natural_less(std::string_view a, std::string_view b);
/// In that order, each once.
void sort_unique(std::vector<std::string>& names);

/// "12,000".
std::string with_commas(unsigned long long number);

/// "1 switch", "1,200 switches". The plural defaults to an added s.
std::string counted(std::size_t count, std::string_view singular, std::string_view plural = {});

/// The whole text as a number that fits the type.
template <std::integral Number>
std::optional<Number> parse_number(std::string_view text, int base = 10) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Decimal, or hexadecimal after 0x. A leading zero never means octal.
template <std::integral Number>
std::optional<Number> parse_decimal_or_hex(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  return is_hex ? parse_number<Number>(text.substr(2), 16) : parse_number<Number>(text);
}

}  // namespace fabric_inspect
