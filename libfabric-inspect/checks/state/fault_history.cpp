#include "checks/state/fault_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "checks/fabric/check_context.hpp"
#include "checks/state/fault_keys.hpp"

namespace fabric_inspect::checks {

namespace {

/// Of a fault whose place is never seen again, such as that of a host that was scrapped.
constexpr std::chrono::days kLongestUnseen{90};

/// Whether this run would have found a remembered fault, if it were still there.
class Coverage {
 public:
  Coverage(const Fabric& fabric, const FabricQuestion& question, const Diagnosis& diagnosis)
      : fabric_(fabric), now_(fabric), diagnosis_(diagnosis), scope_(fabric, question.selector) {
    for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
      const auto is_covered = [&](const Port& port) { return scope_.covers({node, port.number}); };
      if (fabric.nodes[node].host() && std::ranges::any_of(fabric.nodes[node].ports, is_covered))
        hosts_.insert(*fabric.nodes[node].host());
    }
    for (const Finding& finding : diagnosis.findings) {
      for (const Fault& fault : finding.faults) joined_.insert(fault.also.begin(), fault.also.end());
    }
  }

  bool includes(const RememberedFault& fault) const {
    if (std::ranges::count(diagnosis_.checks_run, fault.check) == 0) return false;
    if (is_of_cable(fault.check, fault.place))
      return sees_cable(fault.check, fault.place) || (fault.peer && sees_cable(fault.check, *fault.peer));
    // It may now be the evidence of another fault.
    if (joined_.contains(fault.check)) return false;
    if (fault.place.node) {
      const std::optional<NodeIndex> node = fabric_.find(*fault.place.node);
      return node && scope_.covers({*node, 0}) && has_readings(fault.check, {*node, fault.place.port.value_or(0)}) &&
             std::ranges::none_of(fabric_.nodes[*node].ports, &Port::is_unexplored);
    }
    if (!fault.place.host.empty()) return hosts_.contains(fault.place.host) && !scope_.has_chosen_rails();
    return fabric_.gaps.empty() && !scope_.is_job();
  }

 private:
  bool sees_cable(Check check, const Place& place) const {
    const auto end = place.node && place.port ? fabric_.find_port({*place.node, *place.port}) : std::nullopt;
    return end && fabric_.port(*end).peer && scope_.covers(*end) && has_readings(check, *end) &&
           has_readings(check, *fabric_.port(*end).peer);
  }

  bool has_readings(Check check, PortRef place) const {
    return std::ranges::all_of(fabric_checks()[static_cast<std::size_t>(check)].needs.list(), [&](ReadingKind kind) {
      const bool is_of_port = info(kind).of == ReadingInfo::Of::port;
      if (is_of_port && fabric_.node(place).find_port(place.port) == nullptr) return true;
      if (kind != ReadingKind::counters)
        return !is_lack(now_.state(kind, is_of_port ? place : PortRef{place.node, 0}).missing);
      const CounterReading* counters = now_.counters(place);
      return counters != nullptr && !counters->refused.has(CounterAttribute::basic) &&
             std::ranges::none_of(kCounters, [&](Counter each) {
               return info(each).role == CounterRole::link_error && counters->values.is_saturated(each);
             });
    });
  }

  const Fabric& fabric_;
  Observation now_;
  const Diagnosis& diagnosis_;
  Scope scope_;
  std::set<std::string_view> hosts_;
  std::set<Check> joined_;
};

/// `known` is null for a new one.
RememberedFault remember(Fault& fault, const RememberedFault* known, WallTime now) {
  RememberedFault next{.keys = keys_of(fault),
                       .check = fault.check,
                       .severity = fault.severity,
                       .uplinks = fault.check == Check::uplinks_uneven ? fault.kind.figure : std::nullopt,
                       .summary = fault.summary,
                       .place = fault.place,
                       .peer = fault.peer,
                       .first_seen = now,
                       .last_seen = now};
  next.id = id_of(next.keys);
  bool is_worse = false;
  if (known != nullptr) {
    is_worse = next.severity > known->severity ||
               (next.check == Check::link_down && known->check != Check::link_down) ||
               (next.uplinks && next.uplinks < known->uplinks);
    next.id = known->id;
    next.first_seen = known->first_seen;
    next.severity = std::max(next.severity, known->severity);
    if (next.uplinks && known->uplinks) next.uplinks = std::min(next.uplinks, known->uplinks);
  }
  fault.history = {next.id, next.first_seen, known == nullptr, is_worse};
  return next;
}

std::optional<Fault> change_of_master(const Fabric& before, const Fabric& fabric) {
  const std::vector<SubnetManager> was = before.masters(), is = fabric.masters();
  if (was.size() != 1 || is.size() != 1 || before.key(was[0].at) == fabric.key(is[0].at)) return std::nullopt;
  return Fault{.summary = "the master subnet manager is now on " + fabric.label(is[0].at),
               .evidence = "in the last run it was on " + before.label(was[0].at),
               .remedy = "unless that was meant, read both managers' logs",
               .place = place_of(fabric, is[0].at),
               .check = Check::subnet_manager};
}

/// The next run compares each port with its last reading, however old. It needs no tables.
Fabric reading_to_keep(Fabric fabric, const DoctorState* before) {
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    Node& node = fabric.nodes[index];
    node.routes = {};
    for (Port& port : node.ports) {
      port.partitions = {};
      const auto old =
          before != nullptr && !port.counters ? before->reading.find_port({node.id, port.number}, index) : std::nullopt;
      if (old) port.counters = before->reading.port(*old).counters;
    }
  }
  return fabric;
}

}  // namespace

topology::LastPeers last_peers_of(const DoctorState* state, const Fabric* earlier, const Fabric& fabric) {
  topology::LastPeers known;
  if (state != nullptr) known = known.after(state->lost, fabric);
  return earlier != nullptr ? known.after(*earlier, fabric) : known;
}

DoctorState recall_faults(const DoctorState* before, Fabric fabric, const Fabric& lost, const FabricQuestion& question,
                          WallTime now, Diagnosis& diagnosis) {
  const std::span<const RememberedFault> remembered =
      before != nullptr ? std::span(before->faults) : std::span<const RememberedFault>();
  std::map<std::string_view, const RememberedFault*> by_key;
  for (const RememberedFault& fault : remembered) {
    for (const std::string& key : fault.keys) by_key.emplace(key, &fault);
  }

  DoctorState next{.lost = lost, .unseen = diagnosis.unseen};
  std::set<const RememberedFault*> found;
  for (Finding& finding : diagnosis.findings) {
    for (Fault& fault : finding.faults) {
      const RememberedFault* known = nullptr;
      for (const std::string& key : keys_of(fault)) {
        if (const auto entry = by_key.find(key); entry != by_key.end()) found.insert(known = entry->second);
      }
      next.faults.push_back(remember(fault, known, now));
    }
  }

  const Coverage coverage(fabric, question, diagnosis);
  diagnosis.fixed.emplace();
  for (const RememberedFault& fault : remembered) {
    if (found.contains(&fault) ||
        question.rules.ignore.accepts({.place = fault.place, .peer = fault.peer, .check = fault.check}))
      continue;
    if (coverage.includes(fault)) {
      if (fault.severity != Severity::note)
        diagnosis.fixed->push_back({fault.id, fault.check, fault.severity, fault.summary, fault.first_seen});
    } else if (now - fault.last_seen < kLongestUnseen) {
      next.faults.push_back(fault);
      diagnosis.unconfirmed += fault.severity != Severity::note ? 1U : 0U;
    }
  }

  // It is told once, and so is not remembered.
  auto change = before != nullptr && question.rules.chooses(Check::subnet_manager)
                    ? change_of_master(before->reading, fabric)
                    : std::nullopt;
  if (change && !question.rules.ignore.accepts(*change)) {
    remember(*change, nullptr, now);
    const auto place = std::ranges::find(diagnosis.findings, Severity::note, &Finding::severity);
    diagnosis.findings.insert(place, {change->check, change->severity, change->summary, {*change}});
    diagnosis.conclude(Verdict::fabric);
  }
  next.reading = reading_to_keep(std::move(fabric), before);
  return next;
}

Diagnosis news_of(Diagnosis diagnosis, const DoctorState* before, Severity least) {
  Faults faults;
  for (Finding& finding : diagnosis.findings) {
    for (Fault& fault : finding.faults) {
      if (fault.severity >= least && (fault.history->is_new || fault.history->is_worse))
        faults.push_back(std::move(fault));
    }
  }
  diagnosis.findings = gather_findings(std::move(faults));
  std::erase_if(*diagnosis.fixed, [&](const FixedFault& fault) { return fault.severity < least; });
  std::erase_if(diagnosis.unseen, [&](const std::string& line) {
    return before != nullptr && std::ranges::count(before->unseen, line) > 0;
  });
  return diagnosis;
}

}  // namespace fabric_inspect::checks
