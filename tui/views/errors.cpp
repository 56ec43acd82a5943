// Errors, and the page of every counter.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/local_time.hpp"
#include "base/text.hpp"
#include "host/driver_counters.hpp"
#include "tui/views/views.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {
namespace {

/// Corrections are listed from so many times the usual.
constexpr double kUnusualCorrections = 100;

/// One counter, of one port or summed over several.
struct Count {
  std::optional<std::uint64_t> total;
  bool is_saturated = false;
  std::uint64_t rise = 0;
  ErrorTally tally;
  std::optional<double> beside_peers;

  /// Rising now, then risen since the start, then unusual, then saturated, then old totals.
  double urgency() const {
    const auto within = [](int band, double amount) { return 100 * band + std::log1p(amount); };
    if (tally.count > 0) return within(rise > 0 ? 4 : 3, static_cast<double>(tally.count));
    if (beside_peers >= kUnusualCorrections) return within(2, *beside_peers);
    return within(is_saturated ? 1 : 0, static_cast<double>(total.value_or(0)));
  }
};

Count count_of(const Scene& scene, std::span<const Slot> slots, Counter counter) {
  Count count;
  for (const Slot slot : slots) {
    const CounterValues values = scene.sample(slot).values;
    if (!values.has(counter)) continue;
    count.total = count.total.value_or(0) + *values[counter];
    count.is_saturated |= values.is_saturated(counter);
    count.rise += scene.rise(slot, counter);
    const ErrorTally tally = scene.tally(slot, counter);
    count.tally = {count.tally.count + tally.count, std::max(count.tally.last, tally.last)};
    if (counter == Counter::fec_corrected_blocks)
      count.beside_peers = std::max(count.beside_peers, scene.corrections_beside_peers(slot));
  }
  return count;
}

std::string count_text(std::uint64_t number, int width) {
  const std::string exact = with_commas(number);
  return width == 0 || std::ssize(exact) <= width ? exact : brief_number(static_cast<double>(number));
}

Line draw_total(const Count& count, int width) {
  if (count.is_saturated) return {"at maximum", Tone::warning};
  if (!count.total) return {"-", Tone::dim};
  return {count_text(*count.total, width), count.total == 0U ? Tone::dim : Tone::plain};
}

Line draw_increase(const Count& count, std::uint64_t amount, int width) {
  if (amount > 0) return {"+" + count_text(amount, std::max(0, width - 1)), Tone::bad};
  return count.is_saturated ? Line("unknown", Tone::warning) : Line(count.total ? "0" : "-", Tone::dim);
}

Line draw_news(const Count& count, Counter counter, int width) {
  if (count.beside_peers) {
    return {brief_number(*count.beside_peers) + "× usual",
            count.beside_peers >= kUnusualCorrections ? Tone::warning : Tone::dim};
  }
  return is_error(counter) ? draw_increase(count, count.tally.count, width) : Line("-", Tone::dim);
}

std::string explain_counter(Counter counter, bool is_saturated) {
  const CounterInfo& row = info(counter);
  std::string text = fmt::format("{}: {}.", row.name, row.meaning);
  if (is_saturated) text += " It is stuck at its maximum until somebody resets it.";
  return row.advice.empty() ? text : fmt::format("{} When it rises: {}.", text, row.advice);
}

struct ErrorRow {
  Slot slot;
  Counter counter;
  Count count;
};

std::vector<ErrorRow> find_error_rows(const Scene& scene) {
  std::vector<ErrorRow> rows;
  const auto add = [&](Slot slot, Counter counter) {
    rows.push_back({slot, counter, count_of(scene, {&slot, 1}, counter)});
  };
  for (Slot slot = 0; slot < scene.status.size(); ++slot) {
    if (scene.corrections_beside_peers(slot) >= kUnusualCorrections) add(slot, Counter::fec_corrected_blocks);
    if (!scene.status[slot].has_error_totals && !scene.status[slot].has_new_errors) continue;
    for (const Counter counter : kCounters) {
      if (is_error(counter) && (scene.sample(slot).values[counter] > 0U || scene.tally(slot, counter).count > 0))
        add(slot, counter);
    }
  }
  return rows;
}

/// A line for each of the drivers' own counters that is above zero. Those that rise come first.
std::vector<std::string> describe_driver_counters(const Scene& scene) {
  const Topology& topology = scene.topology();
  std::vector<std::string> rising, old;
  for (Slot slot = 0; slot < topology.size() && topology.fabric.source == Provenance::sysfs; ++slot) {
    const auto reading_in = [&](const Sweep& sweep) {
      return sweep.slow[topology.key(slot)].gauges[ReadingKind::driver];
    };
    const Reading<Gauges> now = reading_in(*scene.frame.sweep);
    const Reading<Gauges> before = scene.frame.before ? reading_in(*scene.frame.before) : now;
    for (const host::DriverCounter& counter : host::driver_counters()) {
      if (!now || !(now->number(counter.gauge) > 0)) continue;
      const std::uint64_t rise = host::rise_of(before, now, counter.gauge).value_or(0);
      (rise > 0 ? rising : old)
          .push_back(fmt::format("{}: {} {}{}: {}.", topology.fabric.label(topology.ports[slot]),
                                 info(counter.gauge).key, now->describe(counter.gauge),
                                 rise > 0 ? " (now +" + with_commas(rise) + ")" : "", counter.meaning));
    }
  }
  rising.insert(rising.end(), old.begin(), old.end());
  return rising;
}

std::string why_no_errors(const Scene& scene) {
  std::size_t unread = 0;
  for (Slot slot = 0; slot < scene.status.size(); ++slot) unread += scene.frame.sweep->samples.has_values(slot) ? 0 : 1;
  if (scene.topology().fabric.source == Provenance::sysfs) {
    return "No port counter that was read is above zero.";
  }
  if (unread == 0) return "Every error counter is at zero.";
  return fmt::format("No error counter that was read is above zero; {} gave none.", counted(unread, "port"));
}

}  // namespace

Sheet errors_sheet(const ViewContext& context) {
  const Scene& scene = context.scene;
  const auto rows = share(find_error_rows(scene));
  const auto slot = [rows](Row row) { return (*rows)[row].slot; };
  const auto counter = [rows](Row row) { return (*rows)[row].counter; };
  const auto count = [rows](Row row) -> const Count& { return (*rows)[row].count; };

  Sheet sheet{.size = static_cast<Row>(rows->size())};
  sheet.usual_order = {"rising", [=](Row row) { return count(row).urgency(); }};
  sheet.columns = {
      port_column(*scene.index, slot),
      peer_column(*scene.index, slot, important, scene.index->widest_port),
      text_column(
          "COUNTER", essential, 19, 29, [=](Row row) { return Line(info(counter(row)).name); },
          [=](Row row) { return -static_cast<double>(counter(row)); }),
      {"NOW", nice, 7, 9, Align::right,
       [=](Row row, int width) {
         return is_error(counter(row)) ? draw_increase(count(row), count(row).rise, width) : Line("-", Tone::dim);
       },
       [=](Row row) { return static_cast<double>(count(row).rise); }},
      {"NEW", essential, 12, 12, Align::right,
       [=](Row row, int width) { return draw_news(count(row), counter(row), width); },
       [=](Row row) { return static_cast<double>(count(row).tally.count); }},
      {"TOTAL", essential, 10, 15, Align::right, [=](Row row, int width) { return draw_total(count(row), width); },
       [=](Row row) { return static_cast<double>(count(row).total.value_or(0)); }},
      text_column(
          "LAST", useful, 8, 8,
          [=](Row row) {
            return count(row).tally.count > 0 ? Line(time_of_day(count(row).tally.last)) : Line("-", Tone::dim);
          },
          [=](Row row) { return to_seconds(count(row).tally.last.time_since_epoch()); }),
      {"HISTORY", luxury, 10, 40, Align::left, [&scene, rows](Row row, int width) {
         return sparkline(series_of(scene.history, {&(*rows)[row].slot, 1}, *scene.index, Measure::errors, width),
                          alarm_tone);
       }}};
  if (!context.is_batch) {
    sheet.columns.push_back(
        text_column("MEANING", luxury, 40, 60, [=](Row row) { return Line(info(counter(row)).meaning, Tone::dim); }));
  }
  sheet.subject = [&scene, slot, counter](Row row) {
    return link_subject(scene, slot(row), static_cast<std::uint64_t>(counter(row)));
  };
  sheet.describe = [=](Row row, Filter& filter) {
    filter.add_link(slot(row));
    filter.add(info(counter(row)).name);
    if (count(row).is_saturated) filter.add("stuck at maximum");
  };
  sheet.preface = [&scene](Size) {
    return Lines{
        {fmt::format("NEW counts from {}, TOTAL from the counter's last reset.", time_of_day(scene.since)), Tone::dim}};
  };
  sheet.explain = [=](Row row) { return explain_counter(counter(row), count(row).is_saturated); };
  sheet.when_empty = why_no_errors(scene);
  std::ranges::move(describe_driver_counters(scene), std::back_inserter(sheet.remarks));
  return sheet;
}

Sheet counters_sheet(const ViewContext& context, std::vector<Group> sides) {
  std::vector<std::vector<Count>> all(kCounterCount);
  for (const Counter counter : kCounters) {
    for (const Group& side : sides)
      all[static_cast<Row>(counter)].push_back(count_of(context.scene, side.slots, counter));
  }
  const auto counts = share(std::move(all));

  Sheet sheet{.size = kCounterCount};
  sheet.usual_order = {"rising", [counts](Row row) {
                         double urgency = 0;
                         for (const Count& count : (*counts)[row]) urgency = std::max(urgency, count.urgency());
                         return is_error(kCounters[row]) || urgency >= 100 ? urgency : 0;
                       }};
  sheet.columns.push_back(
      text_column("COUNTER", essential, 22, 29, [](Row row) { return Line(kCounterTable[row].name); }));
  for (std::size_t side = 0; side < sides.size(); ++side) {
    sheet.columns.push_back({std::move(sides[side].name), essential, 13, 26, Align::right,
                             [=](Row row, int width) { return draw_total((*counts)[row][side], width); }});
    sheet.columns.push_back({"NEW", essential, 10, 12, Align::right, [=](Row row, int width) {
                               return draw_news((*counts)[row][side], kCounters[row], width);
                             }});
  }
  sheet.columns.push_back(
      text_column("MEANING", luxury, 24, 70, [](Row row) { return Line(kCounterTable[row].meaning, Tone::dim); }));
  sheet.subject = [](Row row) { return Subject{.detail = row}; };
  sheet.describe = [](Row row, Filter& filter) { filter.add(kCounterTable[row].name); };
  sheet.explain = [counts](Row row) {
    return explain_counter(kCounters[row], std::ranges::any_of((*counts)[row], &Count::is_saturated));
  };
  return sheet;
}

}  // namespace fabric_inspect::tui
