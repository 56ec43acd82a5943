#include "saved/ibdiagnet/event_sections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "saved/limits.hpp"

namespace fabric_inspect::saved {

namespace {

constexpr std::size_t kMostEventNames = 20;

/// From "BER exceeds threshold - BER type: Symbol BER, FEC mode: STD-RS, BER value = 1e-08 / threshold = 5e-12".
void add_rate_of_summary(Gauges& rates, const std::string& summary) {
  constexpr std::string_view mark = "ber value =";
  const std::size_t value = summary.find(mark);
  if (value == std::string::npos) return;
  for (const auto& [gauge, type] : {std::pair(Gauge::raw_ber, "type: raw"),
                                    {Gauge::effective_ber, "type: effective"},
                                    {Gauge::symbol_ber, "type: symbol"}}) {
    if (summary.find(type) != std::string::npos && !rates.number(gauge))
      add_ber(rates, gauge, leading_number(trim(std::string_view(summary).substr(value + mark.size()))));
  }
}

}  // namespace

std::vector<SectionReader> EventSections::readers() {
  const auto events = [this](bool is_error) {
    return each_row([this, is_error](TableRow& row, std::size_t) { return read_event(row, is_error); });
  };
  return {{"ERRORS_", events(true), SectionReader::Role::ordinary, "summary"},
          {"WARNINGS_", events(false), SectionReader::Role::hint, "summary"}};
}

bool EventSections::read_event(TableRow& row, bool is_error) {
  const std::string event = row.text("eventname").substr(0, 60), name = lower_case(event);
  const auto key = [&] {
    return PortKey{{row.guid("nodeguid").value_or(Guid{})}, row.number<PortNumber>("portnumber").value_or(0)};
  };
  if (name == "ber_exceeds_threshold") {
    add_rate_of_summary(high_rates_[key()], lower_case(row.cell("summary")));
  } else if (is_error && name.ends_with("no_response")) {
    silent_.insert(key());
  } else if (is_error && !event.empty() && other_errors_.size() < kMostEventNames) {
    other_errors_.insert(event);
  }
  check_saved_limit(file_, high_rates_.size() + silent_.size(), kMostSavedPorts, "ports");
  return true;
}

void EventSections::attach(Fabric& fabric, const PortFinder& finder, WallTime read_at) {
  GaugeRecords rates;
  for (auto& [key, gauges] : high_rates_) {
    const std::optional<PortRef> at = finder.find(key.node.guid, key.port);
    if (!gauges.empty()) {
      rates.push_back({key.node.guid, key.port, std::move(gauges)});
    } else if (!at || at->port == 0 || !fabric.port(*at).gauges[ReadingKind::physical]) {
      fabric.gaps.push_back(
          {at, Cause::not_in_file, "ibdiagnet found its bit error rate too high, and gave no figure"});
    }
  }
  attach_gauges(fabric, finder, ReadingKind::physical, std::move(rates), read_at);
  for (const PortKey& key : silent_) {
    const std::optional<PortRef> at = finder.find(key.node.guid, key.port);
    const std::string name = at ? fabric.node(*at).label() : to_string(key.node.guid);
    fabric.gaps.push_back({{}, Cause::not_in_file, fmt::format("{} left a request of ibdiagnet unanswered", name)});
  }
  if (!other_errors_.empty())
    fabric.notes.push_back(fmt::format("ibdiagnet itself reported errors: {}", fmt::join(other_errors_, ", ")));
}

}  // namespace fabric_inspect::saved
