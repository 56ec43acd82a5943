#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "checks/fabric/physical/module_readings.hpp"
#include "checks/fabric/physical/physical_checks.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {

namespace {

/// The ports of each module in the scope, those with a link first. A twin module has two, and one serial.
std::vector<std::vector<PortRef>> ports_by_module(const CheckContext& context) {
  std::vector<std::vector<PortRef>> modules;
  for (NodeIndex node = 0; node < context.fabric.nodes.size(); ++node) {
    std::map<std::string_view, std::size_t> by_serial;
    for (const Port& port : context.fabric.nodes[node].ports) {
      const Gauges* module = module_at(context, {node, port.number});
      if (module == nullptr || !context.scope.covers({node, port.number})) continue;
      const std::optional<std::string_view> serial = module->text(Gauge::module_serial);
      const std::size_t which = serial ? by_serial.try_emplace(*serial, modules.size()).first->second : modules.size();
      if (which == modules.size()) modules.emplace_back();
      std::vector<PortRef>& ports = modules[which];
      const bool goes_first = port.peer && !ports.empty() && !context.fabric.port(ports.front()).peer;
      ports.insert(goes_first ? ports.begin() : ports.end(), {node, port.number});
    }
  }
  return modules;
}

Fault beyond_limits(const CheckContext& context, PortRef port, const std::vector<Excursion>& excursions) {
  const Excursion& worst = excursions.front();
  std::vector<std::string> evidence;
  std::ranges::transform(excursions, std::back_inserter(evidence), &Excursion::describe);
  return {.severity = worst.is_alarm ? Severity::error : Severity::warning,
          .at = port,
          .summary = fmt::format("{}: the module's {} is too {}", context.ends(port), worst.monitor->name,
                                 worst.is_low() ? "low" : "high"),
          .evidence = fmt::format("{} has {}", context.fabric.label(port), join(evidence, "; ")),
          .remedy = worst.remedy(context.fabric.label(port))};
}

bool states_limits(const Gauges& module) {
  return std::ranges::any_of(kModuleMonitors, [&](const ModuleMonitor& monitor) {
    return module.number(monitor.high_alarm) > module.number(monitor.low_alarm);
  });
}

/// Some of ibdiagnet's records have the readings and the module's flags, but not its limits.
std::optional<Fault> judge_without_limits(const CheckContext& context, PortRef port) {
  constexpr double most_rated_celsius = 85;  // the industrial grade
  const Gauges& module = *module_at(context, port);
  const std::optional<double> celsius = module.number(Gauge::module_temperature);
  const std::optional<std::string_view> alarm = module.text(Gauge::module_alarm);
  const bool is_hot = celsius > most_rated_celsius;
  if (!is_hot && !alarm) return std::nullopt;
  const std::string place = context.fabric.label(port);
  const Excursion like{
      is_hot || alarm->ends_with("temperature") ? &kTemperatureMonitor : &kVoltageMonitor, {}, 0, 0, true};
  return Fault{.at = port,
               .summary = fmt::format(
                   "{}: the module {}", context.ends(port),
                   is_hot ? "is hotter than any is made for" : fmt::format("has raised its alarm of {}", *alarm)),
               .evidence = fmt::format("{}its own limits are not known",
                                       celsius ? fmt::format("{} has {:.0f} C; ", place, *celsius) : ""),
               .remedy = like.remedy(place)};
}

void judge_module(const CheckContext& context, std::span<const PortRef> ports, Faults& faults) {
  for (const PortRef port : ports) {
    std::vector<Excursion> excursions = excursions_at(context, port);
    // What is true of the whole module is told at its first port.
    if (port != ports.front()) std::erase_if(excursions, [](const Excursion& each) { return !each.lane; });
    if (excursions.empty()) continue;
    Fault& fault = faults.emplace_back(beyond_limits(context, port, excursions));
    if (std::ranges::all_of(excursions, [](const Excursion& each) { return each.lane.has_value(); })) continue;
    fault.also_at.assign(ports.begin() + 1, ports.end());
    for (const PortRef other : fault.also_at)
      fault.evidence += fmt::format("; the module also serves {}", context.ends(other));
  }
  if (module_at(context, ports.front())->text(Gauge::module_state) != "fault") return;
  const std::string place = context.fabric.label(ports.front());
  faults.push_back({.severity = Severity::error,
                    .at = ports.front(),
                    .summary = fmt::format("{}: the module reports a fault", context.ends(ports.front())),
                    .evidence = fmt::format("the module at {} is in its fault state", place),
                    .remedy = fmt::format("reseat the module at {}; if that does not help, replace it", place)});
}

}  // namespace

Faults check_module_limits(const CheckContext& context) {
  Faults faults;
  std::vector<std::string> unjudged;
  for (const std::vector<PortRef>& ports : ports_by_module(context)) {
    judge_module(context, ports, faults);
    const Gauges& module = *module_at(context, ports.front());
    if (states_limits(module)) continue;
    if (std::optional<Fault> fault = judge_without_limits(context, ports.front())) {
      faults.push_back(std::move(*fault));
    } else if (!lanes_in_use(context, ports.front(), Gauge::rx_power).empty()) {
      unjudged.push_back(host_or_label(context.fabric.node(ports.front())));
    }
  }
  if (unjudged.empty()) return faults;
  faults.push_back({.severity = Severity::note,
                    .summary = fmt::format("the limits of {} are not known: {}", counted(unjudged.size(), "module"),
                                           list_names(unjudged)),
                    .evidence = "so their light was not judged",
                    .remedy = "nothing; 'ibwalk cables' shows their readings"});
  return faults;
}

Faults check_module_firmware(const CheckContext& context) {
  // The two sides of a splitter have one part number, and other firmware.
  using Product = std::tuple<std::string, std::string, std::string, bool>;
  std::map<Product, std::map<std::string, std::vector<PortRef>>> by_version;
  for (const std::vector<PortRef>& ports : ports_by_module(context)) {
    const Gauges& module = *module_at(context, ports.front());
    if (!module.text(Gauge::module_part) || !module.text(Gauge::module_firmware)) continue;
    const std::string serial = module.describe(Gauge::module_serial);
    const Product product{module.describe(Gauge::module_part), module.describe(Gauge::module_vendor),
                          module.describe(Gauge::module_form), cable_serial(serial) != serial};
    by_version[product][module.describe(Gauge::module_firmware)].push_back(ports.front());
  }

  Faults faults;
  for (const auto& [product, versions] : by_version) {
    const std::string& part = std::get<0>(product);
    const auto& [usual, usual_ports] = *std::ranges::max_element(versions, [](const auto& a, const auto& b) {
      return a.second.size() != b.second.size() ? a.second.size() < b.second.size() : natural_less(a.first, b.first);
    });
    for (const auto& [version, ports] : versions) {
      if (version == usual) continue;
      const std::string odd = fmt::format("firmware {}, not {}", version, usual);
      for (const PortRef port : ports) {
        faults.push_back({.at = port,
                          .summary = fmt::format("the module at {} runs {}", context.fabric.label(port), odd),
                          .evidence = fmt::format("{} of part {} {} {}", counted(usual_ports.size(), "other module"),
                                                  part, usual_ports.size() == 1 ? "runs" : "run", usual),
                          .remedy = "bring them to one version, with the tools of the module's maker",
                          .kind = {.many = fmt::format("modules ({}) run {}", part, odd), .has_one_cause = true}});
      }
    }
  }
  return faults;
}

}  // namespace fabric_inspect::checks
