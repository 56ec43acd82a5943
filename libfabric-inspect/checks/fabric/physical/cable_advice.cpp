// Which part of a faulty cable to service, by what its two modules measure.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "checks/fabric/physical/module_readings.hpp"
#include "checks/fabric/physical/physical_checks.hpp"

namespace fabric_inspect::checks {

namespace {

/// Half the light. Lanes of a sound cable differ by less.
constexpr double kOddLaneDecibels = 3;
/// More than a fibre of the longest reach may lose, with what two modules mismeasure.
constexpr double kMostLossDecibels = 6;

using LaneValues = std::vector<std::optional<double>>;

struct Advice {
  std::string evidence;
  std::string remedy;
};

/// The weakest lane, if it is far below the usual one.
std::optional<std::size_t> lane_below_siblings(const LaneValues& values) {
  std::vector<double> known;
  for (const std::optional<double> value : values) {
    if (value) known.push_back(*value);
  }
  std::ranges::sort(known);
  if (known.size() < 2 || known[(known.size() + 1) / 2] - known.front() < kOddLaneDecibels) return std::nullopt;
  return std::ranges::find(values, known.front()) - values.begin();
}

/// The light that goes one way along a cable.
class LightPath {
 public:
  LightPath(const CheckContext& context, PortRef from, PortRef to)
      : context_(context),
        from_(from),
        to_(to),
        sent_(lanes_in_use(context, from, Gauge::tx_power)),
        received_(lanes_in_use(context, to, Gauge::rx_power)) {}

  bool is_measured() const { return !received_.empty(); }

  std::optional<Advice> advice() const {
    if (const auto lane = lane_below_limit(from_, Gauge::tx_power)) return weak_transmitter(*lane);
    const std::optional<std::size_t> weakly_sent = lane_below_siblings(sent_);
    // A lane in alarm is explained first: another that leaves a little weak may arrive well.
    if (const auto lane = lane_below_limit(to_, Gauge::rx_power))
      return lane == weakly_sent ? weak_transmitter(*lane) : lost_light(*lane);
    if (weakly_sent) return weak_transmitter(*weakly_sent);
    if (const auto lane = lane_below_siblings(received_)) return lost_light(*lane);
    for (std::size_t lane = 0; lane < received_.size(); ++lane) {
      if (received_[lane] && sent_on(lane) > *received_[lane] + kMostLossDecibels) return lost_light(lane);
    }
    return std::nullopt;
  }

 private:
  std::optional<std::size_t> lane_below_limit(PortRef port, Gauge gauge) const {
    for (const Excursion& each : excursions_at(context_, port)) {
      if (each.monitor->value == gauge && each.is_low()) return each.lane;
    }
    return std::nullopt;
  }

  /// Where the ends number their lanes differently, the weakest that was sent.
  std::optional<double> sent_on(std::size_t lane) const {
    if (sent_.size() == received_.size()) return sent_[lane];
    std::optional<double> least;
    for (const std::optional<double> each : sent_) {
      if (each && (!least || each < least)) least = each;
    }
    return least;
  }

  bool is_one_piece() const {
    const auto is_cable = [&](PortRef end) {
      const Gauges* module = module_at(context_, end);
      return module != nullptr && kind_of_module(*module) == ModuleKind::active_cable;
    };
    return is_cable(from_) || is_cable(to_);
  }

  Advice weak_transmitter(std::size_t lane) const {
    const std::string from = context_.fabric.label(from_);
    return {fmt::format("lane {} is already weak as it leaves {} ({})", lane, from, describe_light(*sent_[lane])),
            fmt::format("replace the {} at {}, whose transmitter is weak",
                        is_one_piece() ? "cable, with its module" : "module", from)};
  }

  Advice lost_light(std::size_t lane) const {
    const std::string from = context_.fabric.label(from_), to = context_.fabric.label(to_);
    const std::string arrives = fmt::format("arrives weak at {} ({})", to, describe_light(*received_[lane]));
    const std::optional<double> sent = sent_on(lane);
    const std::string evidence =
        sent ? fmt::format("lane {} leaves {} well ({}) and {}", lane, from, describe_light(*sent), arrives)
             : fmt::format("lane {} {}, and what {} sends is unknown", lane, arrives, from);
    if (is_one_piece())
      return {
          evidence,
          fmt::format("look for a sharp bend in the fibre, from {} on; else replace the cable, which cannot be cleaned",
                      to)};
    return {evidence, fmt::format("clean the fibre's connectors, first at {}, then at the far end; if the light stays "
                                  "weak, replace the fibre{}",
                                  to, sent ? "" : ", then the module at " + from)};
  }

  const CheckContext& context_;
  PortRef from_, to_;
  LaneValues sent_, received_;
};

void append_evidence(Fault& fault, std::string_view more) {
  fault.evidence.append(fault.evidence.empty() ? "" : "; ").append(more);
}

void add_firmware_reasons(const CheckContext& context, Fault& fault) {
  for (const std::optional<PortRef> end : {fault.at, context.far_end(*fault.at)}) {
    const Gauges* port = end ? context.now.gauges(*end)[ReadingKind::physical].get() : nullptr;
    if (port == nullptr) continue;
    if (const auto status = port->text(Gauge::down_status); status && end == fault.at)
      append_evidence(fault, fmt::format("the firmware says: {}", *status));
    const std::optional<std::string_view> reason = port->text(Gauge::link_down_reason),
                                          side = port->text(Gauge::link_down_side);
    if (!reason) continue;
    const std::optional<PortRef> began = side == "local"    ? end
                                         : side == "remote" ? context.far_end(*end)
                                                            : std::nullopt;
    const std::string who = began ? context.fabric.label(*began) : "the far end";
    return append_evidence(fault, fmt::format("the last link-down, as {} saw it: {}{}", context.fabric.label(*end),
                                              *reason, side ? fmt::format(", begun by {}", who) : ""));
  }
}

/// For a module's temperature, voltage or laser current, which no other part of the cable causes.
std::vector<std::string> remedies_of_modules(const CheckContext& context, Link cable) {
  std::vector<std::string> remedies;
  for (const PortRef end : {cable.a, cable.b}) {
    const std::vector<Excursion> all = excursions_at(context, end);
    const auto own =
        std::ranges::find_if(all, [](const Excursion& each) { return each.monitor->unit != kRxPowerMonitor.unit; });
    if (own != all.end()) remedies.push_back(own->remedy(context.fabric.label(end)));
  }
  return remedies;
}

void add_light_advice(const CheckContext& context, Fault& fault, PortRef peer) {
  const LightPath inward(context, peer, *fault.at), outward(context, *fault.at, peer);
  std::vector<std::string> remedies;
  for (const LightPath* path : {&inward, &outward}) {
    const std::optional<Advice> advice = path->advice();
    if (!advice) continue;
    append_evidence(fault, advice->evidence);
    // Where both ways lose light, the connectors are the same.
    if (remedies.empty() || !advice->remedy.starts_with(remedies.front().substr(0, remedies.front().find(','))))
      remedies.push_back(advice->remedy);
  }
  const std::vector<std::string> first = remedies_of_modules(context, {*fault.at, peer});
  remedies.insert(remedies.begin(), first.begin(), first.end());
  if (!remedies.empty()) {
    fault.remedy = join(remedies, "; and ");
  } else if (inward.is_measured() && (fault.check == Check::bit_errors || fault.check == Check::link_margin)) {
    append_evidence(fault, "the light arrives well");
    fault.remedy = fmt::format(
        "reseat the module at {}, whose receiver takes the errors, and clean its connector if it has one; if they "
        "stay, replace that module, then the far one",
        context.fabric.label(*fault.at));
  }
}

void name_modules(const CheckContext& context, Fault& fault) {
  std::optional<std::string_view> named;
  for (const std::optional<PortRef> end : {fault.at, context.far_end(*fault.at)}) {
    const Gauges* module = end ? module_at(context, *end) : nullptr;
    if (module == nullptr || (named && named == module->text(Gauge::module_serial))) continue;
    named = module->text(Gauge::module_serial);
    append_evidence(fault, fmt::format("in {}: {}", context.fabric.label(*end), describe_module(context, *module)));
  }
}

}  // namespace

void add_physical_evidence(const CheckContext& context, Fault& fault) {
  const auto has = [&](Check check) { return fault.check == check || std::ranges::count(fault.also, check) > 0; };
  constexpr std::array of_the_signal{Check::link_degraded, Check::link_flapping, Check::link_errors,  Check::link_down,
                                     Check::bit_errors,    Check::link_margin,   Check::module_limits};
  if (!fault.at || fault.severity == Severity::note || fault.kind.is_headline ||
      std::ranges::none_of(of_the_signal, has))
    return;
  const Port* port = context.fabric.node(*fault.at).find_port(fault.at->port);
  if (port == nullptr) return;

  const std::string remedy = fault.remedy;
  if (has(Check::link_down) || has(Check::link_flapping)) add_firmware_reasons(context, fault);
  if (port->peer) add_light_advice(context, fault, *port->peer);
  name_modules(context, fault);
  const Gauges* module = module_at(context, *fault.at);
  if (fault.check == Check::module_limits && module != nullptr && is_old_record(context, *module))
    fault.remedy = "the record is old, so read the module again; if it is still so, " + fault.remedy;
  // A finding of many faults has one remedy.
  if (fault.remedy != remedy) fault.kind = {};
}

}  // namespace fabric_inspect::checks
