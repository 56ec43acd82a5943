#include "saved/lane_rate.hpp"

#include <algorithm>

#include "base/scanner.hpp"
#include "base/text.hpp"

namespace fabric_inspect::saved {

namespace {

template <class Meaning>
std::optional<Meaning> by_start(std::string_view text,
                                std::initializer_list<std::pair<std::string_view, Meaning>> starts) {
  for (const auto& [start, meaning] : starts) {
    if (Scanner(text).take(start)) return meaning;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Speed> parse_lane_speed(std::string_view text) {
  constexpr auto gigabits = words("2.5", "5", "10", "fdr10", "14", "25", "50", "100", "200");
  static_assert(gigabits.size() == kWords<Speed>.size());
  const auto* found = std::ranges::find(gigabits, lower_case(text));
  return found == gigabits.end() ? std::nullopt : std::optional(static_cast<Speed>(found - gigabits.begin()));
}

std::optional<Width> parse_width(std::string_view text) { return from_word<Width>(lower_case(text)); }

std::optional<PortState> parse_logical_state(std::string_view text) {
  using enum PortState;
  return by_start<PortState>(text, {{"act", active}, {"down", down}, {"dwn", down}, {"ini", init}, {"arm", armed}});
}

std::optional<PhysicalState> parse_physical_state(std::string_view text) {
  using enum PhysicalState;
  if (contains_ignoring_case(text, "recover")) return error_recovery;
  if (contains_ignoring_case(text, "train") || contains_ignoring_case(text, "conf")) return training;
  return by_start<PhysicalState>(
      text, {{"link", link_up}, {"poll", polling}, {"disable", disabled}, {"sleep", sleep}, {"phy", phy_test}});
}

}  // namespace fabric_inspect::saved
