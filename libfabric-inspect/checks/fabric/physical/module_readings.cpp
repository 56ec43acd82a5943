#include "checks/fabric/physical/module_readings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::checks {

namespace {

/// A microwatt, which a receiver in the dark may well report.
constexpr double kDarkDbm = -30;

bool is_lit(std::optional<double> dbm) { return dbm > kDarkDbm; }

/// What feeds a lane: the far transmitter for a receiver, and its own current for a laser.
std::vector<std::optional<double>> sources_of(const CheckContext& context, PortRef port, Gauge gauge) {
  if (gauge == Gauge::tx_power) return module_at(context, port)->numbers(Gauge::tx_bias);
  const Gauges* far = module_at(context, *context.fabric.port(port).peer);
  return far != nullptr ? far->numbers(Gauge::tx_power) : std::vector<std::optional<double>>{};
}

std::optional<Excursion> excursion_of(const Gauges& module, const ModuleMonitor& monitor, double value) {
  const auto beyond = [&](Gauge low, Gauge high, bool is_alarm) -> std::optional<Excursion> {
    const auto least = module.number(low), most = module.number(high);
    if (least && most && least >= most) return std::nullopt;  // a module that states no limits
    if (least && value < *least) return Excursion{&monitor, std::nullopt, value, *least, is_alarm};
    if (most && value > *most) return Excursion{&monitor, std::nullopt, value, *most, is_alarm};
    return std::nullopt;
  };
  const std::optional<Excursion> alarm = beyond(monitor.low_alarm, monitor.high_alarm, true);
  return alarm ? alarm : beyond(monitor.low_warning, monitor.high_warning, false);
}

}  // namespace

const Gauges* module_at(const CheckContext& context, PortRef port) {
  return context.now.gauges(port)[ReadingKind::module].get();
}

std::vector<std::optional<double>> lanes_in_use(const CheckContext& context, PortRef port, Gauge gauge) {
  const Gauges* module = module_at(context, port);
  if (module == nullptr || !context.fabric.port(port).peer) return {};
  if (const auto kind = kind_of_module(*module); kind && is_copper(*kind)) return {};
  std::vector<std::optional<double>> values = module->numbers(gauge);
  if (gauge == Gauge::tx_bias) {
    std::ranges::replace(values, 0.0, std::nullopt);
    return values;
  }
  if (std::ranges::all_of(values, is_lit)) return values;
  // On a link that is up, a module that gives no light at all does not measure it, unless it measures what it sends.
  // An old record may be from a time when the link was down.
  const bool measures_light =
      gauge == Gauge::rx_power && (std::ranges::any_of(module->numbers(Gauge::tx_power), is_lit) ||
                                   (is_old_record(context, *module) && module->number(Gauge::rx_power_low_alarm)));
  if (std::ranges::none_of(values, is_lit)) return measures_light ? values : decltype(values){};

  const std::optional<Width> width = context.fabric.reported_rate(port).width;
  if (width && lanes(*width) == values.size()) return values;
  // A dark lane may be why the link is narrow, if something feeds it.
  const std::vector<std::optional<double>> sources = sources_of(context, port, gauge);
  for (std::size_t lane = 0; lane < values.size(); ++lane) {
    const bool is_fed =
        sources.size() == values.size() && (gauge == Gauge::tx_power ? sources[lane] > 0 : is_lit(sources[lane]));
    if (!is_lit(values[lane]) && !is_fed) values[lane].reset();
  }
  return values;
}

std::string Excursion::describe() const {
  const bool is_light = monitor->unit == kRxPowerMonitor.unit;
  return fmt::format("{} {}{}, {} its {} limit of {:.4g} {}", monitor->name,
                     is_light ? describe_light(value) : fmt::format("{:.4g} {}", value, monitor->unit),
                     lane ? fmt::format(" on lane {}", *lane) : "", is_low() ? "below" : "above",
                     is_alarm ? "alarm" : "warning", limit, monitor->unit);
}

std::string Excursion::remedy(std::string_view place) const {
  if (monitor->value == Gauge::module_temperature && !is_low())
    return fmt::format("check the airflow and the fans at {}; if its neighbours are cool, replace the module", place);
  if (monitor->value == Gauge::rx_power && !is_low())
    return fmt::format("see whether the module at the far end is made for a longer reach than {} expects", place);
  return fmt::format("reseat the module at {}; if that does not help, replace it", place);
}

bool is_old_record(const CheckContext& context, const Gauges& module) {
  return context.fabric.taken_at && *context.fabric.taken_at - module.read_at > std::chrono::hours(2);
}

std::vector<Excursion> excursions_at(const CheckContext& context, PortRef port) {
  std::vector<Excursion> excursions;
  const Gauges* module = module_at(context, port);
  if (module == nullptr) return excursions;
  for (const ModuleMonitor& monitor : kModuleMonitors) {
    const bool is_by_lane = info(monitor.value).is_list();
    const auto values = is_by_lane ? lanes_in_use(context, port, monitor.value) : module->numbers(monitor.value);
    for (std::size_t lane = 0; lane < values.size(); ++lane) {
      // Modules that do not measure their temperature or voltage give 0.
      if (!values[lane] || (!is_by_lane && values[lane] == 0.0)) continue;
      std::optional<Excursion> excursion = excursion_of(*module, monitor, *values[lane]);
      if (excursion && is_by_lane) excursion->lane = lane;
      if (excursion) excursions.push_back(*excursion);
    }
  }
  std::ranges::stable_sort(excursions, std::greater{}, &Excursion::is_alarm);
  return excursions;
}

std::string describe_module(const CheckContext& context, const Gauges& module) {
  std::string text(trim(module.describe(Gauge::module_vendor) + " " + module.describe(Gauge::module_part)));
  if (text.empty()) text = "a module";
  if (const auto serial = module.text(Gauge::module_serial)) text += fmt::format(", serial {}", *serial);
  if (is_old_record(context, module))
    text += ", as read at " + to_rfc3339(std::chrono::floor<std::chrono::seconds>(module.read_at));
  return text;
}

std::string describe_light(double dbm) { return dbm <= kNoLightDbm ? "no light" : fmt::format("{:.3g} dBm", dbm); }

}  // namespace fabric_inspect::checks
