#include "saved/ibdiagnet/counter_sections.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "saved/limits.hpp"

namespace fabric_inspect::saved {

namespace {

constexpr std::array<std::pair<Gauge, std::string_view>, 6> kDetailColumns{
    {{Gauge::local_physical_errors, "portlocalphysicalerrors"},
     {Gauge::malformed_packet_errors, "portmalformedpacketerrors"},
     {Gauge::buffer_overrun_errors, "portbufferoverrunerrors"},
     {Gauge::dlid_mapping_errors, "portdlidmappingerrors"},
     {Gauge::vl_mapping_errors, "portvlmappingerrors"},
     {Gauge::looping_errors, "portloopingerrors"}}};

struct CounterColumn {
  Counter counter;
  TableRow::Column column;
  unsigned bits;
};

/// The columns have the specification's names, with "Ext" or "Extended" after those of the long counters.
std::vector<CounterColumn> counter_columns(const TableRow& heading) {
  std::vector<CounterColumn> columns;
  const auto add = [&](Counter counter, const std::string& key, unsigned bits) {
    if (heading.has(key)) columns.push_back({counter, heading.column(key), bits});
  };
  for (const Counter counter : kCounters) {
    const std::string key = column_key(info(counter).name);
    add(counter, key, info(counter).basic_bits == 0 ? 64 : info(counter).basic_bits);
    add(counter, key + "ext", 64);
    add(counter, key + "extended", 64);
  }
  add(Counter::fec_corrected_blocks, "portfeccorrectableblockcounter", 32);
  add(Counter::fec_uncorrectable_blocks, "portfecuncorrectableblockcounter", 32);
  return columns;
}

CounterSections::Columns read_counter_row(TableRow& row, std::span<const CounterColumn> columns) {
  CounterSections::Columns values;
  for (const auto& [counter, column, bits] : columns) {
    const std::optional<std::uint64_t> value = row.number<std::uint64_t>(column);
    if (value && is_count(*value)) (bits == 64 ? values.extended : values.basic).set_from_field(counter, *value, bits);
  }
  return values;
}

/// Gives the earlier values. A total below its own rise is of the first sweep, and is brought up to date.
CounterValues step_back(CounterValues& totals, const CounterValues& rises) {
  CounterValues earlier;
  for (const Counter counter : kCounters) {
    if (!totals.has(counter) || !rises.has(counter)) continue;
    const std::uint64_t total = *totals[counter], rise = *rises[counter];
    if (rise <= total) {
      earlier.set(counter, total - rise, totals.is_saturated(counter) && rise == 0);
    } else if (rise >> 48 == 0 && total >> 48 == 0) {
      earlier.set(counter, total);
      totals.set(counter, total + rise);
    }
  }
  return earlier;
}

/// Nothing where the run had no second sweep.
std::optional<Duration> pause_of(const RunHeader& run) {
  const double seconds = leading_number(option_of_run(run, "--pm_pause_time").value_or("")).value_or(1);
  return seconds >= 0.001 && seconds <= 1e7 ? std::optional(from_seconds(seconds)) : std::nullopt;
}

}  // namespace

std::vector<SectionReader> CounterSections::readers() {
  const auto add_tick = [this](TableRow& row, PortKey key) {
    counters_of(key).tick = row.number<std::uint8_t>("tick");
  };
  return {{"PM_INFO", [this](const TableRow& heading) { return open_counters(heading, false); }},
          {"PM_DELTA", [this](const TableRow& heading) { return open_counters(heading, true); }},
          {"PM_PORT_SAMPLES_CONTROL", each_port(add_tick)}};
}

CounterSections::PortCounters& CounterSections::counters_of(PortKey key) {
  PortCounters& counters = ports_[key];
  check_saved_limit(file_, ports_.size(), kMostSavedCounterPorts, "ports with counters");
  return counters;
}

RowReader CounterSections::open_counters(const TableRow& heading, bool is_delta) {
  return
      [this, is_delta, place = PortColumns(heading), columns = counter_columns(heading)](TableRow& row, std::size_t) {
        const std::optional<PortKey> key = place.key(row);
        if (!key) return false;
        const Columns read = read_counter_row(row, columns);
        auto& values = counters_of(*key).values;
        if (std::holds_alternative<std::monostate>(values)) {
          is_delta ? void(values = Rises{read}) : void(values = Totals{read});
        } else if (const auto* totals = std::get_if<Totals>(&values); totals != nullptr && is_delta) {
          values = sweeps_of(*totals, read);
        } else if (const auto* rises = std::get_if<Rises>(&values); rises != nullptr && !is_delta) {
          values = sweeps_of(read, *rises);
        } else {
          return true;
        }
        if (is_delta) return true;
        Gauges details;
        for (const auto& [gauge, name] : kDetailColumns) {
          if (const auto count = row.number<std::uint64_t>(name); count && is_count(*count))
            details.add(gauge, static_cast<double>(*count));
        }
        const auto is_read = [&](const auto& each) { return details.number(each.first).has_value(); };
        if (std::ranges::any_of(kDetailColumns, is_read))
          error_details_.push_back({key->node.guid, key->port, std::move(details)});
        return true;
      };
}

CounterSections::Sweeps CounterSections::sweeps_of(Columns totals, const Columns& rises) {
  const CounterValues basic = step_back(totals.basic, rises.basic),
                      extended = step_back(totals.extended, rises.extended);
  const CounterValues earlier = merge_counters(basic, extended);
  Sweeps sweeps{.later = merge_counters(totals.basic, totals.extended)};
  for (const Counter counter : kCounters) {
    // Without its rise, a long counter would seem to have risen from the value of its short twin.
    const bool is_from_basic = sweeps.later[counter] == totals.basic[counter];
    if (earlier.has(counter) && (is_from_basic ? basic : extended).has(counter))
      sweeps.earlier.set(counter, *earlier[counter], earlier.is_saturated(counter));
  }
  return sweeps;
}

void CounterSections::attach(Fabric& fabric, const PortFinder& finder, const RunHeader& run) {
  const std::optional<Duration> pause = pause_of(run);
  const auto between = std::chrono::floor<WallTime::duration>(pause.value_or(Duration{}));
  const WallTime read_at = std::max(run.time.value_or(WallTime{}), WallTime{} + between);
  bool has_counters = false;
  for (auto each = ports_.begin(); each != ports_.end(); each = ports_.erase(each)) {
    const auto& [values, tick] = each->second;
    const std::optional<PortRef> at = finder.find(each->first.node.guid, each->first.port);
    if (!at || at->port == 0) continue;
    const auto* totals = std::get_if<Totals>(&values);
    const auto* sweeps = std::get_if<Sweeps>(&values);
    const CounterValues later = sweeps != nullptr   ? sweeps->later
                                : totals != nullptr ? merge_counters(totals->basic, totals->extended)
                                                    : CounterValues{};
    if (later.empty()) continue;
    has_counters = true;
    Port& port = fabric.port(*at);
    port.counters = CounterReading{read_at, later, tick};
    if (sweeps != nullptr && pause && !sweeps->earlier.empty())
      port.extras.edit().earlier_counters = CounterReading{read_at - between, sweeps->earlier, tick};
  }
  if (!has_counters) return;

  attach_gauges(fabric, finder, ReadingKind::error_details, std::move(error_details_), read_at);
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    for (Port& port : fabric.nodes[index].ports) {
      if (!port.counters && fabric.has_cable({index, port.number})) port.counters = Cause::not_in_file;
    }
  }
  if (option_of_run(run, "--pc"))
    fabric.notes.emplace_back("this run cleared the counters (--pc), so its totals may hide older errors");
}

}  // namespace fabric_inspect::saved
