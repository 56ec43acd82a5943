#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace fabric_inspect {

/// Takes tokens off the front of a line. Blanks may precede any token, and a token that is not there takes nothing.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() {
    while (!rest_.empty() && is_blank(rest_[0])) rest_.remove_prefix(1);
    return rest_;
  }

  /// `literal` is in lower case, and matches any case.
  bool take(std::string_view literal) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
    if (!std::ranges::equal(rest().substr(0, literal.size()), literal, {}, lower)) return false;
    rest_.remove_prefix(literal.size());
    return true;
  }

  template <std::unsigned_integral Number>
  bool take_number(Number& into, int base = 10) {
    const std::string_view text = rest();
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), into, base);
    if (error == std::errc{}) rest_.remove_prefix(end - text.data());
    return error == std::errc{};
  }

  /// With or without "0x".
  template <std::unsigned_integral Number>
  bool take_hex(Number& into) {
    take("0x");
    return take_number(into, 16);
  }

  /// Up to the next blank.
  std::string_view take_word() {
    const std::string_view text = rest();
    const std::string_view word(text.begin(), std::ranges::find_if(text, is_blank));
    rest_.remove_prefix(word.size());
    return word;
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  std::string_view rest_;
};

}  // namespace fabric_inspect
