#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "checks/fabric/physical/physical_checks.hpp"
#include "model/physical.hpp"

namespace fabric_inspect::checks {

namespace {

/// `judge` gives the fault of one node's sensors, without its place, and with a summary that follows the node's name.
Faults judge_sensors(const CheckContext& context, std::optional<Fault> (*judge)(const Gauges&)) {
  Faults faults;
  for (NodeIndex node = 0; node < context.fabric.nodes.size(); ++node) {
    const Reading<Gauges>& sensors = context.now.gauges({node, 0})[ReadingKind::sensors];
    std::optional<Fault> fault = sensors ? judge(*sensors) : std::nullopt;
    if (!fault) continue;
    fault->at = PortRef{node, 0};
    fault->summary = fmt::format("{} {}", context.fabric.nodes[node].label(), fault->summary);
    if (const auto serial = sensors->text(Gauge::device_serial)) {
      fault->evidence +=
          fmt::format("; it is {}, serial {}", sensors->text(Gauge::device_part).value_or("a switch"), *serial);
    }
    faults.push_back(std::move(*fault));
  }
  return faults;
}

std::optional<Fault> hot_chip(const Gauges& sensors) {
  constexpr double usual_limit = 105, near_the_limit = 5;
  const std::optional<double> celsius = sensors.number(Gauge::chip_temperature),
                              own = sensors.number(Gauge::chip_temperature_limit);
  const double limit = own.value_or(usual_limit);
  if (!celsius || *celsius < limit - near_the_limit) return std::nullopt;
  return Fault{
      .severity = *celsius >= limit ? Severity::error : Severity::warning,
      .summary = fmt::format("is hot: its chip has a temperature of {:.0f} C", *celsius),
      .evidence = fmt::format("{} is {:.0f} C", own ? "its own limit" : "the usual limit of these chips", limit),
      .remedy = "check its fans, the direction of its airflow and the air at its inlet",
      .kind = {"devices have a hot chip"}};
}

bool is_failure(std::string_view state) { return !state.empty() && state != health::kOk && state != health::kAbsent; }

std::optional<Fault> failed_fans(const Gauges& sensors) {
  const std::vector<std::string_view> states = sensors.texts(Gauge::fan_states);
  const std::vector<std::optional<double>> numbers = sensors.numbers(Gauge::fan_numbers),
                                           speeds = sensors.numbers(Gauge::fan_rpm);
  std::vector<std::optional<double>> in_order = speeds;
  std::ranges::sort(in_order);
  const bool any_turns = !in_order.empty() && in_order.back() > 0;
  const double usual_rpm = in_order.empty() ? 0 : in_order[in_order.size() / 2].value_or(0);
  std::vector<std::string> failed;
  for (std::size_t i = 0; i < std::max(states.size(), speeds.size()); ++i) {
    const std::optional<double> rpm = i < speeds.size() ? speeds[i] : std::nullopt;
    const bool has_stopped = rpm == 0.0 && any_turns;
    std::string_view state = i < states.size() ? states[i] : "";
    // Without a state, only the others tell. The two rotors of a unit differ by far less.
    if (state.empty() && rpm && *rpm * 4 < usual_rpm) state = "far slower than the others";
    if (!has_stopped && !is_failure(state)) continue;
    const double number = i < numbers.size() && numbers[i] ? *numbers[i] : static_cast<double>(i + 1);
    failed.push_back(
        has_stopped ? fmt::format("fan {} has stopped", number)
                    : fmt::format("fan {} is {}{}", number, state, rpm ? fmt::format(", at {:.0f} rpm", *rpm) : ""));
  }
  if (failed.empty() && !is_failure(sensors.text(Gauge::fans_status).value_or(""))) return std::nullopt;
  return Fault{.summary = failed.size() > 1 ? fmt::format("has {} failed fans", failed.size()) : "has a failed fan",
               .evidence = failed.empty() ? "it reports an alarm of its fans" : join(failed, "; "),
               .remedy = "replace the fan unit whose light is not green",
               .kind = {"switches have a failed fan"}};
}

std::optional<Fault> failed_supplies(const Gauges& sensors) {
  constexpr std::array<std::pair<Gauge, std::string_view>, 3> parts{{{Gauge::supply_status, "reports an error"},
                                                                     {Gauge::supply_output, "gives no DC power"},
                                                                     {Gauge::supply_fan, "has a failed fan"}}};
  std::map<std::size_t, std::vector<std::string>> by_slot;
  for (const auto& [gauge, what] : parts) {
    const std::vector<std::string_view> states = sensors.texts(gauge);
    for (std::size_t slot = 0; slot < states.size(); ++slot) {
      if (is_failure(states[slot])) by_slot[slot].emplace_back(what);
    }
  }
  const std::vector<std::string_view> states = sensors.texts(Gauge::supply_status),
                                      serials = sensors.texts(Gauge::supply_serial);
  if (by_slot.empty()) {
    const auto absent = std::ranges::find(states, health::kAbsent);
    if (absent == states.end()) return std::nullopt;
    return Fault{.severity = Severity::note,
                 .summary = "has no spare power supply",
                 .evidence = fmt::format("supply {} is absent", absent - states.begin()),
                 .remedy = "nothing, if it was built so",
                 .kind = {"switches have no spare power supply"}};
  }
  std::vector<std::string> evidence;
  for (const auto& [slot, failures] : by_slot) {
    const bool has_serial = slot < serials.size() && !serials[slot].empty();
    evidence.push_back(fmt::format("supply {}{} {}", slot, has_serial ? fmt::format(" (serial {})", serials[slot]) : "",
                                   join(failures, " and ")));
  }
  return Fault{.summary = "has a failed power supply",
               .evidence = join(evidence, "; "),
               .remedy = "check the supply's light, its cord and its feed; if it has power, replace it",
               .kind = {"switches have a failed power supply"}};
}

}  // namespace

Faults check_chip_hot(const CheckContext& context) { return judge_sensors(context, hot_chip); }
Faults check_fan_failed(const CheckContext& context) { return judge_sensors(context, failed_fans); }
Faults check_supply_failed(const CheckContext& context) { return judge_sensors(context, failed_supplies); }

}  // namespace fabric_inspect::checks
