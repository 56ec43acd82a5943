#include "saved/ibdiagnet/gauge_records.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "model/fec.hpp"
#include "model/physical.hpp"
#include "saved/ibdiagnet/table_row.hpp"
#include "saved/limits.hpp"

namespace fabric_inspect::saved {

namespace {

constexpr std::uint16_t kNoFecCode = 0, kFirecode = 1, kRs528 = 2, kRs271 = 3, kRs544 = 4, kRs544WithPlr = 13,
                        kRs271WithPlr = 14;

/// ibdiagnet lists four lanes whatever the link's width, and those that are not in use are dark.
Gauges with_lanes_of(const LinkEnd& link, const Gauges& module) {
  const std::size_t count = lanes(link.width.value_or(Width::x4));
  Gauges kept;
  for (const GaugeInfo& row : gauges_of(ReadingKind::module)) {
    for (const std::string_view text : module.texts(row.gauge)) kept.add(row.gauge, std::string(text));
    std::vector<std::optional<double>> numbers = module.numbers(row.gauge);
    numbers.resize(std::min(numbers.size(), count));
    for (const std::optional<double> number : numbers)
      kept.add(row.gauge, number.value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  return kept;
}

/// A module's limits never change, so an older record of it has them too.
Gauges with_limits_of(const Gauges& other, Gauges module) {
  if (!module.text(Gauge::module_serial) || module.text(Gauge::module_serial) != other.text(Gauge::module_serial))
    return module;
  for (const ModuleMonitor& monitor : kModuleMonitors) {
    for (const Gauge limit : {monitor.low_alarm, monitor.low_warning, monitor.high_warning, monitor.high_alarm}) {
      if (!module.number(limit)) module.add_known(limit, other.number(limit));
    }
  }
  return module;
}

}  // namespace

void add_record(GaugeRecords& records, GaugeRecord record, std::string_view file) {
  check_saved_limit(file, records.size() + 1, kMostSavedPorts, "ports");
  records.push_back(std::move(record));
}

std::size_t attach_gauges(Fabric& fabric, const PortFinder& finder, ReadingKind kind, GaugeRecords records,
                          WallTime read_at) {
  const bool is_of_nodes = info(kind).of == ReadingInfo::Of::node;
  std::size_t given = 0;
  for (GaugeRecord& record : records) {
    const std::optional<PortRef> at = finder.find(record.guid, record.port);
    if (!at || is_of_nodes != (at->port == 0)) continue;
    GaugeReadings& readings = is_of_nodes ? fabric.nodes[at->node].gauges : fabric.port(*at).gauges;
    if (readings[kind]) {
      if (kind == ReadingKind::module) readings.set(kind, with_limits_of(record.gauges, *readings[kind]));
      continue;
    }
    if (kind == ReadingKind::module && fabric.port(*at).link->width.value_or(Width::x4) < Width::x4) {
      record.gauges = with_lanes_of(fabric.port(*at).link, record.gauges);
    }
    record.gauges.read_at = read_at;
    readings.set(kind, std::move(record.gauges));
    ++given;
  }
  return given;
}

FecMode fec_of_code(std::uint16_t code, std::optional<bool> retransmits) {
  if (code == kRs544WithPlr) return {fec_mode_name(kRs544), true};
  if (code == kRs271WithPlr) return {fec_mode_name(kRs271), true};
  // The vendor's other codes may include retransmission too.
  return {fec_mode_name(code), code > kRs544 && retransmits != true ? std::nullopt : retransmits};
}

std::optional<FecMode> fec_of_words(std::string_view mode, std::string_view retransmission) {
  if (mode.empty() || is_no_value(mode)) return std::nullopt;
  const auto has = [&](std::string_view part) { return contains_ignoring_case(mode, part); };
  std::optional<bool> retransmits;
  if (!retransmission.empty() && !is_no_value(retransmission))
    retransmits = !contains_ignoring_case(retransmission, "no");
  if (has("plr")) retransmits = true;
  if (has("544")) return fec_of_code(kRs544, retransmits);
  if (has("271") || has("std-ll")) return fec_of_code(kRs271, retransmits);
  if (has("528") || has("std-rs")) return fec_of_code(kRs528, retransmits);
  if (has("fire")) return fec_of_code(kFirecode, retransmits);
  if (has("no-fec") || has("no_fec")) return fec_of_code(kNoFecCode, retransmits);
  return FecMode{printable(mode.substr(0, 40)), retransmits};
}

Gauges fec_gauges(const FecMode& fec) {
  Gauges gauges;
  gauges.add(Gauge::fec_mode, fec.name);
  gauges.add_known(Gauge::fec_retransmission, std::optional<double>(fec.retransmits));
  return gauges;
}

void add_ber(Gauges& gauges, Gauge gauge, std::optional<double> rate) {
  if (rate >= 0 && rate < 1) gauges.add(gauge, *rate < 1e-200 ? 0 : *rate);
}

}  // namespace fabric_inspect::saved
