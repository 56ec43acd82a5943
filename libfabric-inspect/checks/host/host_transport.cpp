#include <fmt/format.h>

#include "base/text.hpp"
#include "checks/host/host_checks.hpp"
#include "host/driver_counters.hpp"

namespace fabric_inspect::checks {

namespace {

using Harm = host::DriverCounter::Harm;

/// A few packets are sent again on any fabric.
constexpr std::uint64_t kRetransmissionsWorthAWarning = 10;

const Reading<Gauges>* first_driver_reading(const CheckContext& ports, PortRef port) {
  for (const Observation* earlier : ports.earlier) {
    const std::optional<PortRef> there = earlier->fabric.find_port(ports.fabric.key(port), port.node);
    if (there && earlier->gauges(*there)[ReadingKind::driver]) return &earlier->gauges(*there)[ReadingKind::driver];
  }
  return nullptr;
}

void judge_driver_counters(const CheckContext& ports, PortRef port, Faults& faults) {
  const Reading<Gauges>& now = ports.now.gauges(port)[ReadingKind::driver];
  if (!now) return;
  const Reading<Gauges>* before = first_driver_reading(ports, port);
  const Node& node = ports.fabric.node(port);
  for (const host::DriverCounter& counter : host::driver_counters()) {
    const auto total = static_cast<std::uint64_t>(now->number(counter.gauge).value_or(0));
    const std::uint64_t rise = before != nullptr ? host::rise_of(*before, now, counter.gauge).value_or(0) : 0;
    if (rise == 0 && (total == 0 || counter.harm == Harm::none)) continue;
    const std::string_view name = info(counter.gauge).key;
    const bool is_harmful =
        counter.harm == Harm::failure ? rise > 0 : counter.harm == Harm::delay && rise >= kRetransmissionsWorthAWarning;
    const std::string count =
        rise > 0 ? fmt::format("+{} in {}", with_commas(rise), describe_duration(now->read_at - (*before)->read_at))
                 : with_commas(total) + " since the driver was loaded";
    faults.push_back(
        {.severity = is_harmful ? Severity::warning : Severity::note,
         .at = port,
         .summary = fmt::format("{} {} {}", ports.fabric.label(port), rise > 0 ? "is counting" : "has counted", name),
         .evidence = fmt::format("{}: {}", count, counter.meaning),
         .remedy = fmt::format("{}{}",
                               before != nullptr ? "" : "see with --watch or 'ibtop --local' whether it rises; if so, ",
                               counter.advice),
         .kind = {.many = fmt::format("ports {} {}", rise > 0 ? "are counting" : "have counted", name),
                  .has_one_cause = true},
         .place = {.node = raw(node.id.guid) != 0 ? std::optional(node.id) : std::nullopt,
                   .port = port.port,
                   .name = node.label()}});
  }
}

}  // namespace

Faults check_host_transport(const HostContext& context) {
  Faults faults;
  const Fabric& own = context.ports.fabric;
  for (NodeIndex index = 0; index < own.nodes.size(); ++index) {
    for (const Port& port : own.nodes[index].ports) judge_driver_counters(context.ports, {index, port.number}, faults);
  }
  return faults;
}

}  // namespace fabric_inspect::checks
