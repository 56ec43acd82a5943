#include "model/gauges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace fabric_inspect {

namespace {

std::string describe_number(const GaugeInfo& row, double number) {
  if (row.type != GaugeInfo::Type::total) return fmt::format("{:.5g}", number);
  return describe_count(static_cast<std::uint64_t>(number), row.maximum > 0 && number >= row.maximum);
}

}  // namespace

void Gauges::add_known(Gauge gauge, std::optional<double> number) {
  if (number) add(gauge, *number);
}

void Gauges::add_known(Gauge gauge, std::string_view text) {
  if (!text.empty()) add(gauge, std::string(text));
}

std::optional<double> Gauges::number(Gauge gauge) const {
  const auto found = std::ranges::find(numbers_, gauge, &std::pair<Gauge, double>::first);
  return found == numbers_.end() || std::isnan(found->second) ? std::nullopt : std::optional(found->second);
}

std::optional<std::string_view> Gauges::text(Gauge gauge) const {
  const auto found = std::ranges::find(texts_, gauge, &std::pair<Gauge, std::string>::first);
  return found == texts_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

std::vector<std::optional<double>> Gauges::numbers(Gauge gauge) const {
  std::vector<std::optional<double>> list;
  for (const auto& [each, number] : numbers_) {
    if (each == gauge) list.push_back(std::isnan(number) ? std::nullopt : std::optional(number));
  }
  return list;
}

std::vector<std::string_view> Gauges::texts(Gauge gauge) const {
  std::vector<std::string_view> list;
  for (const auto& [each, text] : texts_) {
    if (each == gauge) list.emplace_back(text);
  }
  return list;
}

std::string Gauges::describe(Gauge gauge) const {
  std::vector<std::string> pieces;
  for (const std::string_view text : texts(gauge)) pieces.emplace_back(text.empty() ? "-" : text);
  for (const auto number : numbers(gauge)) pieces.push_back(number ? describe_number(info(gauge), *number) : "-");
  return join(pieces, info(gauge).type == GaugeInfo::Type::text ? ", " : " ");
}

bool operator==(const Gauges& a, const Gauges& b) {
  const auto is_same = [&](const GaugeInfo& row) {
    return a.numbers(row.gauge) == b.numbers(row.gauge) && a.texts(row.gauge) == b.texts(row.gauge);
  };
  return a.read_at == b.read_at && (a.has_values_of(b) || std::ranges::all_of(gauge_table(), is_same));
}

const Reading<Gauges>& GaugeReadings::operator[](ReadingKind kind) const {
  static const Reading<Gauges> not_asked;
  for (const auto& [each, reading] : *this) {
    if (each == kind) return reading;
  }
  return not_asked;
}

void GaugeReadings::set(ReadingKind kind, Reading<Gauges> reading) {
  if (!readings_ && !reading.was_asked()) return;
  std::vector<Entry>& entries = readings_.edit();
  std::erase_if(entries, [&](const Entry& each) { return each.first == kind; });
  const auto place = std::ranges::find_if(entries, [&](const Entry& each) { return each.first > kind; });
  if (reading.was_asked()) entries.emplace(place, kind, std::move(reading));
  if (entries.empty()) readings_ = {};
}

}  // namespace fabric_inspect
