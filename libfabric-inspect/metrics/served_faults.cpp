#include "metrics/served_faults.hpp"

#include <algorithm>

#include "checks/fabric/fabric_checks.hpp"

namespace fabric_inspect::metrics {
namespace {

/// The first shard reads the firmware of all.
bool needs_own_readings(checks::Check check) {
  return std::ranges::any_of(
      checks::fabric_checks()[static_cast<std::size_t>(check)].needs.list(),
      [](ReadingKind kind) { return kind == ReadingKind::counters || info(kind).option == kPhysicalOption; });
}

}  // namespace

bool ServedFaults::has_check(checks::Check check) const { return shard_.is_first() || needs_own_readings(check); }

bool ServedFaults::has_finding(const checks::Finding& finding) const {
  if (!needs_own_readings(finding.check)) return shard_.is_first();
  return std::ranges::any_of(
      finding.faults, [&](const checks::Fault& fault) { return has_place(finding.check, fault.at, fault.peer); });
}

bool ServedFaults::has_place(checks::Check check, std::optional<PortRef> at,
                             const std::optional<checks::Place>& peer) const {
  if (!at) return has_check(check);
  if (at->port == 0 && !needs_own_readings(check)) return shard_.is_first();
  if (peer && peer->node && peer->port) {
    for (const Fabric* known : {&fabric_, &lost_}) {
      if (const auto far = known->find(*peer->node))
        return shard_.has_link(fabric_.node(*at), at->port, known->nodes[*far], *peer->port);
    }
  }
  return shard_.has_port(fabric_, *at);
}

}  // namespace fabric_inspect::metrics
