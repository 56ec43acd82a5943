#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/words.hpp"

namespace fabric_inspect {

/// A set of an enumeration's values, such as the widths that a port supports.
template <Worded Choice>
class Choices {
 public:
  constexpr Choices() = default;
  constexpr Choices(std::initializer_list<Choice> choices) {
    for (const Choice choice : choices) add(choice);
  }

  constexpr void add(Choice choice) { bits_ |= bit(choice); }
  constexpr void add(Choices more) { bits_ |= more.bits_; }
  constexpr void remove(Choice choice) { bits_ &= static_cast<std::uint16_t>(~bit(choice)); }
  constexpr bool has(Choice choice) const { return (bits_ & bit(choice)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }

  /// The last in the enumeration's order.
  constexpr std::optional<Choice> best() const {
    std::optional<Choice> best;
    for (const Choice choice : values_of<Choice>()) {
      if (has(choice)) best = choice;
    }
    return best;
  }

  std::vector<Choice> list() const {
    std::vector<Choice> chosen;
    for (const Choice choice : values_of<Choice>()) {
      if (has(choice)) chosen.push_back(choice);
    }
    return chosen;
  }

  friend constexpr Choices operator&(Choices a, Choices b) {
    a.bits_ &= b.bits_;
    return a;
  }
  friend constexpr bool operator==(Choices, Choices) = default;

 private:
  static_assert(kWords<Choice>.size() <= 16);
  static constexpr std::uint16_t bit(Choice choice) { return static_cast<std::uint16_t>(1U << unsigned(choice)); }

  std::uint16_t bits_ = 0;
};

}  // namespace fabric_inspect
