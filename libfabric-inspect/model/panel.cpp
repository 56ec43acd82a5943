#include "model/panel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect {

namespace {

/// The chips of a director are called such as "MF0;core1:MCS8500/L09/U1", and no formula for them is confirmed.
bool is_chip_of_director(const Node& node) {
  const std::string_view text = node.description ? std::string_view(*node.description) : "";
  return text.starts_with("MF0;") && std::ranges::count(text.substr(text.rfind(':') + 1), '/') > 1;
}

/// mlxlink's formulas. One port more than the panel has leads to the aggregation node.
std::string label_by_formula(const Node& node, unsigned port) {
  constexpr std::uint16_t quantum = 0xD2F0, quantum2 = 0xD2F2;
  const unsigned on_panel = node.port_count.value_or(0) & ~1U;
  if (!node.is_switch() || port == 0 || port > on_panel || is_chip_of_director(node)) return "";
  const auto pair_of = [](unsigned number) { return (number + 1) / 2; };
  const auto half_of = [](unsigned number) { return 2 - number % 2; };
  if (node.device_id == quantum && on_panel == 40) return std::to_string(port);
  if (node.device_id == quantum && on_panel == 80) return fmt::format("{}/{}", pair_of(port), half_of(port));
  if (node.device_id == quantum2 && on_panel == 64) return fmt::format("1/{}/{}", pair_of(port), half_of(port));
  if (node.device_id == quantum2 && on_panel == 128)
    return fmt::format("1/{}/{}/{}", pair_of(pair_of(port)), half_of(pair_of(port)), half_of(port));
  return "";
}

bool names_cage_first(std::string_view label) { return lower_case(label.substr(0, 2)) == "sw"; }

std::vector<unsigned> numbers_of_label(std::string_view text) {
  const std::string lower = lower_case(trim(text));
  const bool is_of_nvos = names_cage_first(lower);
  const std::string_view rest = std::string_view(lower).substr(is_of_nvos || lower.starts_with("ib") ? 2 : 0);
  std::vector<unsigned> numbers;
  for (const std::string_view piece : split(rest, is_of_nvos ? "ps" : "/")) {
    const auto number = parse_number<std::uint8_t>(trim(piece));
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::string with_slashes(auto first, auto end) { return fmt::format("{}", fmt::join(first, end, "/")); }

}  // namespace

std::string panel_label(const Node& node, PortNumber port) {
  const Port* known = node.find_port(port);
  return known != nullptr && !known->extras->label.empty() ? known->extras->label : label_by_formula(node, port);
}

std::string number_and_label(PortNumber port, std::string_view label) {
  const std::string number = std::to_string(port);
  return label.empty() || label == number ? number : fmt::format("{} ({})", number, label);
}

std::optional<std::string> parse_panel_label(std::string_view text) {
  const std::vector<unsigned> numbers = numbers_of_label(text);
  if (numbers.size() < 2 || numbers.size() > 4) return std::nullopt;
  return with_slashes(numbers.begin(), numbers.end());
}

std::vector<std::string> spellings_of_label(std::string_view label) {
  const std::vector<unsigned> numbers = numbers_of_label(label);
  if (numbers.empty()) return {};
  const std::string whole = with_slashes(numbers.begin(), numbers.end());
  if (numbers.size() < 3 || names_cage_first(label)) return {whole, "1/" + whole};
  std::vector spellings{whole, with_slashes(numbers.begin() + 1, numbers.end())};
  // A port of a split switch that is left whole has the number of its first half.
  if (numbers.size() == 4 && numbers.back() == 1) {
    spellings.push_back(with_slashes(numbers.begin() + 1, numbers.end() - 1));
    spellings.push_back(with_slashes(numbers.begin(), numbers.end() - 1));
  }
  return spellings;
}

std::optional<PortNumber> find_port_by_label(const Node& node, std::string_view spelling) {
  std::optional<std::pair<std::ptrdiff_t, PortNumber>> best;
  for (const Port& port : node.ports) {
    const std::vector<std::string> spellings = spellings_of_label(panel_label(node, port.number));
    const auto found = std::ranges::find(spellings, spelling);
    const std::pair match(found - spellings.begin(), port.number);
    if (found != spellings.end() && (!best || match < *best)) best = match;
  }
  return best ? std::optional(best->second) : std::nullopt;
}

std::optional<CagePort> cage_port_of(std::string_view label) {
  const std::vector<unsigned> numbers = numbers_of_label(label);
  const std::size_t cage = names_cage_first(label) ? 0 : 1;
  return numbers.size() >= cage + 2 ? std::optional(CagePort{numbers[cage], numbers[cage + 1]}) : std::nullopt;
}

std::string module_serial(const Node& node, PortNumber port) {
  const Port* known = node.find_port(port);
  const Gauges* module = known != nullptr ? known->gauges[ReadingKind::module].get() : nullptr;
  return module != nullptr ? std::string(module->text(Gauge::module_serial).value_or("")) : "";
}

}  // namespace fabric_inspect
