// Enumerations that users meet as fixed words. One declares `words_of(E)`: its words, in the order of its values.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>

namespace fabric_inspect {

template <class... Text>
constexpr auto words(Text... text) {
  return std::array<std::string_view, sizeof...(Text)>{text...};
}

template <class E>
concept Worded = std::is_enum_v<E> && requires(E value) {
  words_of(value);
};

template <Worded E>
inline constexpr auto kWords = words_of(E{});

template <Worded E>
constexpr std::string_view word(E value) {
  return kWords<E>[static_cast<std::size_t>(value)];
}

template <Worded E>
constexpr std::optional<E> from_word(std::string_view text) {
  for (std::size_t i = 0; i < kWords<E>.size(); ++i) {
    if (kWords<E>[i] == text) return static_cast<E>(i);
  }
  return std::nullopt;
}

/// Every value, in order.
template <Worded E>
constexpr auto values_of() {
  std::array<E, kWords<E>.size()> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<E>(i);
  return values;
}

}  // namespace fabric_inspect
