#include "exports/work_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <variant>

#include "base/csv.hpp"
#include "base/text.hpp"

namespace fabric_inspect::exports {

namespace {

struct WorkEnd {
  std::string name, guid;
  std::optional<PortNumber> port;
  std::string label, serial;
};

struct Work {
  diff::PlanEntry plan;
  std::string kind, severity;
  WorkEnd from, to;
  std::string problem, action;
};

void write_work(std::ostream& out, std::vector<Work> list) {
  std::ranges::stable_sort(list, [](const Work& a, const Work& b) {
    if (a.plan.rack != b.plan.rack)
      return b.plan.rack.empty() || (!a.plan.rack.empty() && natural_less(a.plan.rack, b.plan.rack));
    return a.from.name != b.from.name ? natural_less(a.from.name, b.from.name) : a.from.port < b.from.port;
  });
  out << "rack,label,kind,severity,from_name,from_guid,from_port,from_label,from_serial,"
         "to_name,to_guid,to_port,to_label,to_serial,problem,action,plan\n";
  for (const Work& work : list) {
    std::vector<std::string> cells{work.plan.rack, work.plan.label, work.kind, work.severity};
    for (const WorkEnd* end : {&work.from, &work.to})
      cells.insert(cells.end(),
                   {end->name, end->guid, end->port ? std::to_string(*end->port) : "", end->label, end->serial});
    cells.insert(cells.end(), {work.problem, work.action, work.plan.text});
    for (std::string& cell : cells) cell = csv_cell(cell);
    out << join(cells, ",") << '\n';
  }
}

WorkEnd work_end(const checks::Place& place) {
  return {place.name, place.node ? to_string(*place.node) : "", place.port, place.label, place.serial};
}

WorkEnd work_end(const diff::Spot& spot) {
  return {spot.name, spot.id ? to_string(*spot.id) : "", spot.port, spot.label, spot.serial};
}

Work work_of(const checks::Fault& fault) {
  return {fault.plan,
          std::string(word(fault.check)),
          std::string(word(fault.severity)),
          work_end(fault.place),
          work_end(fault.peer.value_or(checks::Place{})),
          fault.summary + ": " + fault.evidence,
          fault.remedy};
}

/// Hosts that lack an adapter are mended one by one, unless no place is known for it: then a whole leaf is missing.
bool is_one_piece_of_work(const checks::Finding& finding) {
  const checks::Fault& first = finding.faults.front();
  return first.kind.is_headline || (finding.faults.size() > 1 && first.kind.has_one_cause &&
                                    (finding.check != checks::Check::host_missing || !first.at));
}

/// The rack that most of them have.
std::string usual_rack(const std::vector<std::string>& racks) {
  std::map<std::string, std::size_t> counts;
  for (const std::string& rack : racks) counts[rack] += rack.empty() ? 0U : 1U;
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

Work work_of(const diff::Comparison& comparison, const diff::Change& change) {
  const diff::Spot* far = std::get_if<diff::Spot>(&change.before);
  if (far == nullptr) far = std::get_if<diff::Spot>(&change.after);
  if (far == nullptr && change.subject.port && !change.related.empty()) far = &change.related.front();
  return {.plan = change.planned.empty() ? diff::PlanEntry{} : comparison.plan->entry(change.planned.front()),
          .kind = std::string(word(change.kind)),
          .from = work_end(change.subject),
          .to = far != nullptr ? work_end(*far) : WorkEnd{},
          .problem = change.summary,
          .action = std::string(diff::remedy_for(change.kind))};
}

}  // namespace

void write_work_list(std::ostream& out, const checks::Diagnosis& diagnosis, checks::Severity least) {
  std::vector<Work> list;
  for (const checks::Finding& finding : diagnosis.findings) {
    if (finding.severity < least) continue;
    if (!is_one_piece_of_work(finding)) {
      for (const checks::Fault& fault : finding.faults) list.push_back(work_of(fault));
      continue;
    }
    Work& work = list.emplace_back(work_of(finding.faults.front()));
    work.problem = finding.summary + ": " + finding.faults.front().evidence;
    std::vector<std::string> racks;
    for (const checks::Fault& fault : finding.faults) racks.push_back(fault.plan.rack);
    // Of a whole switch, no one cable is the place.
    if (finding.faults.size() > 4) work.plan = {};
    work.plan.rack = usual_rack(racks);
  }
  for (const checks::Fault& fault : diagnosis.unconfirmed) {
    if (fault.severity >= least) list.push_back(work_of(fault));
  }
  write_work(out, std::move(list));
}

void write_work_list(std::ostream& out, const diff::Comparison& comparison) {
  const std::vector<std::string> absent_nodes = diff::absent_nodes_of(comparison.changes);
  std::vector<Work> list;
  std::map<std::string, std::vector<std::string>> racks_of_absent;
  for (std::size_t i = 0; i < comparison.changes.size(); ++i) {
    Work work = work_of(comparison, comparison.changes[i]);
    absent_nodes[i].empty() ? list.push_back(std::move(work))
                            : racks_of_absent[absent_nodes[i]].push_back(work.plan.rack);
  }
  for (const auto& [name, racks] : racks_of_absent) {
    list.push_back({.plan = {.rack = usual_rack(racks)},
                    .kind = std::string(word(diff::ChangeKind::cable_missing)),
                    .from = {name},
                    .problem = fmt::format("{} is not on the fabric, and so {} missing", name,
                                           counted(racks.size(), "planned cable is", "planned cables are")),
                    .action = "see whether it has power, and the name that the plan gives it"});
  }
  write_work(out, std::move(list));
}

}  // namespace fabric_inspect::exports
