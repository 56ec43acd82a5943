#include "tui/views/cables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "checks/fabric/physical/error_rates.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {

namespace {

struct CableEntry {
  Slot slot;
  std::vector<const GaugeReadings*> ends;
  std::optional<double> margin;
  unsigned alarm = 0;  // above 0 where a physical check blames it

  /// The worse of the two ends' values, and of their lanes.
  std::optional<double> extreme(Gauge gauge, bool is_least = false) const {
    std::optional<double> worst;
    for (const GaugeReadings* end : ends) {
      const Reading<Gauges>& reading = (*end)[info(gauge).reading];
      if (!reading) continue;
      for (const std::optional<double> number : reading->numbers(gauge)) {
        if (number && (!worst || (is_least ? number < worst : number > worst))) worst = number;
      }
    }
    return worst;
  }

  /// Each end's, once.
  std::string text(Gauge gauge) const {
    std::vector<std::string> texts;
    for (const GaugeReadings* end : ends) {
      const Reading<Gauges>& reading = (*end)[info(gauge).reading];
      if (reading && reading->text(gauge) && (texts.empty() || texts.back() != reading->text(gauge)))
        texts.push_back(reading->describe(gauge));
    }
    return join(texts, " / ");
  }
};

std::optional<double> fullest_bin(const CableEntry& cable) {
  std::optional<double> most;
  for (const GaugeReadings* end : cable.ends) {
    const Reading<Gauges>& reading = (*end)[ReadingKind::physical];
    if (!reading) continue;
    const auto blocks = reading->numbers(Gauge::fec_histogram), errors = reading->numbers(Gauge::fec_bin_errors);
    for (std::size_t bin = 0; bin < blocks.size(); ++bin) {
      if (blocks[bin] > 0) most = std::max(most, bin < errors.size() ? errors[bin] : static_cast<double>(bin));
    }
  }
  return most;
}

/// A link whose rates are sound comes before them too, where its histogram or its modules are not.
unsigned alarm_of(const Scene& scene, Slot slot) {
  if (!scene.status[slot].has_faults) return 0;
  const auto is_physical = [](checks::Check check) {
    return check >= checks::Check::bit_errors && check <= checks::Check::module_limits;
  };
  for (const checks::FaultMap::Mark& mark : usage_of_link(scene, slot).faults) {
    const checks::Fault& fault = scene.judgement->diagnosis.findings[mark.finding].faults[mark.fault];
    if (is_physical(fault.check) || std::ranges::any_of(fault.also, is_physical)) return 1;
  }
  return 0;
}

std::vector<CableEntry> list_cables(const Scene& scene) {
  const monitor::SweepObservation now(*scene.frame.sweep);
  std::vector<CableEntry> cables;
  for (const Slot slot : scene.index->links) {
    const PortRef near = scene.topology().ports[slot];
    const std::optional<PortRef> far = scene.topology().port(slot).peer;
    CableEntry& cable = cables.emplace_back(CableEntry{slot, {&now.gauges(near)}, std::nullopt, alarm_of(scene, slot)});
    if (!far) continue;
    cable.ends.push_back(&now.gauges(*far));
    cable.margin = checks::margin_of(now, {near, *far});
  }
  return cables;
}

Line draw_margin(const CableEntry& cable) {
  if (cable.margin < 0 && cable.margin)
    return {fmt::format("{}× over", brief_number(std::pow(10, -*cable.margin))), Tone::bad};
  if (cable.margin)
    return {brief_number(std::pow(10, *cable.margin)) + "×", cable.margin < 1 ? Tone::warning : Tone::plain};
  if (cable.extreme(Gauge::raw_ber) || cable.extreme(Gauge::symbol_ber)) return {"no errors", Tone::dim};
  const std::optional<Cause> cause = (*cable.ends.front())[ReadingKind::physical].missing();
  return cause == Cause::unsupported ? Line("no support", Tone::dim)
         : cause                     ? Line("not read", Tone::warning)
                                     : Line("-", Tone::dim);
}

void add_measure_columns(Sheet& sheet, const Rows<CableEntry>& rows) {
  const auto add = [&](std::string heading, Column::Need need, int width, auto value_of, auto text_of,
                       double sign = 1) {
    sheet.columns.push_back(number_column(
        std::move(heading), need, width,
        [=](Row row) {
          return value_of((*rows)[row]) ? Line(text_of((*rows)[row], *value_of((*rows)[row]))) : Line("-", Tone::dim);
        },
        [=](Row row) { return sign * value_of((*rows)[row]).value_or(-sign * 1e9); }));
  };
  const auto most = [](Gauge gauge) { return [=](const CableEntry& cable) { return cable.extreme(gauge); }; };
  const auto as_ber = [](const CableEntry&, double ber) { return checks::describe_ber(ber); };
  add("RAW BER", essential, 8, most(Gauge::raw_ber), as_ber);
  add("EFF BER", important, 8, most(Gauge::effective_ber), as_ber);
  add("SYM BER", nice, 8, most(Gauge::symbol_ber), as_ber);
  add("TAIL", important, 5, fullest_bin, [](const CableEntry& cable, double errors) {
    const std::optional<double> repairs = cable.extreme(Gauge::fec_repairs);
    return repairs ? fmt::format("{}/{}", errors, *repairs) : fmt::format("{}", errors);
  });
  add(
      "RX dBm", useful, 7, [](const CableEntry& cable) { return cable.extreme(Gauge::rx_power, true); },
      [](const CableEntry&, double dbm) { return fmt::format("{:.1f}", dbm); }, -1);
  add("TEMP", useful, 5, most(Gauge::module_temperature),
      [](const CableEntry&, double celsius) { return fmt::format("{:.0f} C", celsius); });
}

std::string explain_cable(const Scene& scene, const CableEntry& cable) {
  const checks::FaultMap::Marks faults = usage_of_link(scene, cable.slot).faults;
  if (!faults.empty()) {
    const checks::Fault& fault =
        scene.judgement->diagnosis.findings[faults.front().finding].faults[faults.front().fault];
    return fmt::format("{}. Do: {}.", fault.summary, fault.remedy);
  }
  const std::string serial = cable.text(Gauge::module_serial);
  return fmt::format(
      "{}MARGIN is how many times its worst rate is below the limit. TAIL is the most errors that a block had, of "
      "those that FEC repairs.",
      serial.empty() ? ""
                     : fmt::format("{} {}, serial {}. ", cable.text(Gauge::module_vendor),
                                   cable.text(Gauge::module_part), serial));
}

}  // namespace

bool has_physical_readings(const Scene& scene, Slot port) {
  const auto has_any = [](const GaugeReadings& readings) {
    return readings[ReadingKind::physical].was_asked() || readings[ReadingKind::module].was_asked();
  };
  return has_any(scene.frame.sweep->slow[scene.topology().key(port)].gauges) ||
         has_any(scene.topology().port(port).gauges);
}

bool has_physical_readings(const Scene& scene) {
  // This is asked at every redraw. A monitor asks every port, so a few spread over the fabric tell.
  const std::vector<Slot>& links = scene.index->links;
  for (std::size_t i = 0; i < links.size(); i += links.size() / 64 + 1) {
    if (has_physical_readings(scene, links[i])) return true;
  }
  return false;
}

Sheet cables_sheet(const ViewContext& context) {
  const Scene& scene = context.scene;
  const TopologyIndex& index = *scene.index;
  const bool has_any = std::ranges::any_of(index.links, [&](Slot slot) { return has_physical_readings(scene, slot); });
  const auto rows = share(has_any ? list_cables(scene) : std::vector<CableEntry>{});
  const auto slot = [rows](Row row) { return (*rows)[row].slot; };
  const auto thinness = [rows](Row row) { return -(*rows)[row].margin.value_or(500); };

  Sheet sheet{.size = static_cast<Row>(rows->size()),
              .usual_order = {"worst", [=](Row row) { return 1000 * (*rows)[row].alarm + thinness(row); }}};
  sheet.columns = {port_column(index, slot), peer_column(index, slot, essential, index.widest_switch_port),
                   rate_column(index, slot),
                   number_column(
                       "MARGIN", essential, 10, [rows](Row row) { return draw_margin((*rows)[row]); }, thinness)};
  add_measure_columns(sheet, rows);
  sheet.columns.push_back(text_column(
      "STATE", essential, 9, 24, [&scene, slot](Row row) { return state_of(usage_of_link(scene, slot(row)), false); }));
  sheet.columns.push_back(text_column(
      "SERIAL", luxury, 14, 35, [rows](Row row) { return Line((*rows)[row].text(Gauge::module_serial), Tone::dim); }));
  sheet.subject = [&scene, slot](Row row) { return link_subject(scene, slot(row)); };
  sheet.describe = [&scene, rows](Row row, Filter& filter) {
    const CableEntry& cable = (*rows)[row];
    filter.add_link(cable.slot);
    for (const Gauge gauge : {Gauge::module_serial, Gauge::module_part, Gauge::module_kind})
      filter.add(cable.text(gauge));
    describe_state(filter, usage_of_link(scene, cable.slot));
  };
  sheet.explain = [&scene, rows](Row row) { return explain_cable(scene, (*rows)[row]); };
  sheet.when_empty = "No module and no error rate was read. --physical asks for them.";
  return sheet;
}

}  // namespace fabric_inspect::tui
