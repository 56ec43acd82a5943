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

/// Errors and link-downs come in bursts, so a shorter time without any shows no repair.
constexpr std::chrono::hours kShortestQuiet{12};

std::optional<double> bytes_per_second_at(const Fabric& fabric, const Place& place) {
  const auto end = place.node && place.port ? fabric.find_port({*place.node, *place.port}) : std::nullopt;
  const std::optional<LinkRate> rate = end && fabric.port(*end).peer ? fabric.rate(*end) : std::nullopt;
  return rate ? std::optional(data_bytes_per_second(*rate)) : std::nullopt;
}

bool expects_a_rate(const FabricQuestion& question, const RememberedFault& fault) {
  const std::string& host = fault.peer && fault.place.host.empty() ? fault.peer->host : fault.place.host;
  return question.expected_rate_of(host.empty() ? std::nullopt : std::optional<std::string_view>(host)).has_value();
}

/// Whether this run would have found a remembered fault, if it were still there.
class Coverage {
 public:
  Coverage(const Fabric& fabric, const FabricQuestion& question, const Diagnosis& diagnosis, WallTime time)
      : fabric_(fabric),
        now_(fabric),
        question_(question),
        diagnosis_(diagnosis),
        time_(time),
        scope_(fabric, question.selector) {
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
    if (is_of_cable(fault.check, fault.place)) return includes_cable(fault);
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

  /// Whether the user asked about its place, seen or not.
  bool is_in_scope(const RememberedFault& fault) const {
    const auto node = fault.place.node ? fabric_.find(*fault.place.node) : std::nullopt;
    return question_.selector.selects_all() || (node && scope_.covers({*node, fault.place.port.value_or(0)}));
  }

 private:
  bool includes_cable(const RememberedFault& fault) const {
    const bool is_of_rises = fault.check == Check::link_errors || fault.check == Check::link_flapping;
    if (is_of_rises && time_ - fault.last_seen < kShortestQuiet) return false;
    if (fault.check == Check::link_degraded && fault.was_rate_expected && !expects_a_rate(question_, fault) &&
        bytes_per_second_at(fabric_, fault.place) <= fault.bytes_per_second)
      return false;
    // Another host may have taken the port. A new adapter in the same host is a repair.
    if (fault.peer && !fault.peer->host.empty() && !hosts_.contains(fault.peer->host)) return false;
    return sees_cable(fault.check, fault.place) || (fault.peer && sees_cable(fault.check, *fault.peer));
  }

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
      const std::optional<CounterReading> counters = now_.counters(place);
      return counters && !counters->refused.has(CounterAttribute::basic) &&
             std::ranges::none_of(kCounters, [&](Counter each) {
               return info(each).role == CounterRole::link_error && counters->values.is_saturated(each);
             });
    });
  }

  const Fabric& fabric_;
  Observation now_;
  const FabricQuestion& question_;
  const Diagnosis& diagnosis_;
  WallTime time_;
  Scope scope_;
  std::set<std::string_view> hosts_;
  std::set<Check> joined_;
};

/// `known` is null for a new one.
RememberedFault remember(Fault& fault, const RememberedFault* known, const Fabric& fabric,
                         const FabricQuestion& question, WallTime now) {
  RememberedFault next{.keys = keys_of(fault),
                       .check = fault.check,
                       .severity = fault.severity,
                       .uplinks = fault.check == Check::uplinks_uneven ? fault.kind.figure : std::nullopt,
                       .checks = fault.also,
                       .bytes_per_second = is_of_cable(fault.check, fault.place)
                                               ? bytes_per_second_at(fabric, fault.place)
                                               : std::nullopt,
                       .summary = fault.summary,
                       .remedy = fault.remedy,
                       .plan = fault.plan,
                       .place = fault.place,
                       .peer = fault.peer,
                       .first_seen = now,
                       .last_seen = now};
  next.id = id_of(next.keys);
  next.was_rate_expected = expects_a_rate(question, next);
  next.checks.push_back(fault.check);
  if (known != nullptr) next.checks.insert(next.checks.end(), known->checks.begin(), known->checks.end());
  std::ranges::sort(next.checks);
  next.checks.erase(std::ranges::unique(next.checks).begin(), next.checks.end());
  bool is_worse = false;
  if (known != nullptr) {
    is_worse = next.severity > known->severity ||
               (next.check == Check::link_down && known->check != Check::link_down) ||
               (next.uplinks && next.uplinks < known->uplinks) || next.checks.size() > known->checks.size() ||
               (next.bytes_per_second && next.bytes_per_second < known->bytes_per_second);
    if (known->bytes_per_second)
      next.bytes_per_second =
          std::min(*known->bytes_per_second, next.bytes_per_second.value_or(*known->bytes_per_second));
    next.id = known->id;
    next.first_seen = known->first_seen;
    next.severity = std::max(next.severity, known->severity);
    if (next.uplinks && known->uplinks) next.uplinks = std::min(next.uplinks, known->uplinks);
  }
  fault.history = {next.id, next.first_seen, known == nullptr, is_worse};
  return next;
}

Fault as_open_fault(const RememberedFault& fault) {
  return {.severity = fault.severity,
          .summary = fault.summary,
          .evidence = fmt::format("last seen at {}, and not shown to be mended since", to_rfc3339(fault.last_seen)),
          .remedy = fault.remedy,
          .place = fault.place,
          .peer = fault.peer,
          .check = fault.check,
          .plan = fault.plan};
}

std::optional<Fault> change_of_master(const std::optional<Place>& was, const std::optional<Place>& is) {
  if (!was || !is || (was->node == is->node && was->port == is->port)) return std::nullopt;
  return Fault{.summary = "the master subnet manager is now on " + is->name,
               .evidence = "it was last seen on " + was->name,
               .remedy = "unless that was meant, read both managers' logs",
               .place = *is,
               .check = Check::subnet_manager};
}

/// The next run compares each port with the last reading that was judged, however old. It needs no tables.
Fabric reading_to_keep(const Fabric& fabric, const DoctorState* before, const FabricQuestion& question) {
  const Scope scope(fabric, question.selector);
  Fabric kept = fabric;
  for (NodeIndex index = 0; index < kept.nodes.size(); ++index) {
    Node& node = kept.nodes[index];
    node.routes = {};
    for (Port& port : node.ports) {
      if (port.extras->partitions.was_asked()) port.extras.edit().partitions = {};
      const bool was_judged =
          port.counters && question.rules.chooses(Check::link_errors) && scope.covers({index, port.number});
      const auto old =
          before != nullptr && !was_judged ? before->reading.find_port({node.id, port.number}, index) : std::nullopt;
      if (old && before->reading.port(*old).counters) port.counters = before->reading.port(*old).counters;
    }
  }
  return kept;
}

}  // namespace

topology::LastPeers last_peers_of(const DoctorState* state, const Fabric* earlier, const Fabric& fabric) {
  topology::LastPeers known;
  if (state != nullptr) known = known.after(state->lost, fabric);
  return earlier != nullptr ? known.after(*earlier, fabric) : known;
}

DoctorState recall_faults(const DoctorState* before, const Fabric& fabric, const Fabric& lost,
                          const FabricQuestion& question, WallTime now, Diagnosis& diagnosis) {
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
      next.faults.push_back(remember(fault, known, fabric, question, now));
    }
  }

  const Coverage coverage(fabric, question, diagnosis, now);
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
      if (fault.severity != Severity::note && coverage.is_in_scope(fault))
        diagnosis.unconfirmed.push_back(as_open_fault(fault));
    }
  }

  const std::optional<Place> last_master = before != nullptr ? before->master : std::nullopt;
  const std::vector<SubnetManager> masters = fabric.masters();
  next.master = masters.size() == 1 && question.rules.chooses(Check::subnet_manager) ? place_of(fabric, masters[0].at)
                                                                                     : last_master;
  // It is told once, and so is not remembered.
  std::optional<Fault> change = change_of_master(last_master, next.master);
  if (change && !question.rules.ignore.accepts(*change)) {
    remember(*change, nullptr, fabric, question, now);
    const auto place = std::ranges::find(diagnosis.findings, Severity::note, &Finding::severity);
    diagnosis.findings.insert(place, {change->check, change->severity, change->summary, {*change}});
    diagnosis.conclude(Verdict::fabric);
  }
  next.reading = reading_to_keep(fabric, before, question);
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
