#include "checks/fabric/routing/finding_users.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/scope.hpp"
#include "jobs/host_list.hpp"
#include "routing/link_users.hpp"

namespace fabric_inspect::checks {

namespace {

bool is_switch_port(const Fabric& fabric, PortRef ref) {
  return fabric.node(ref).is_switch() && fabric.node(ref).find_port(ref.port) != nullptr;
}

/// The links whose users a fault touches, if it lies between switches.
void add_links(const Fabric& fabric, const Fault& fault, std::vector<PortRef>& links,
               std::vector<NodeIndex>& weakened) {
  if (!fault.at || !is_switch_port(fabric, *fault.at)) return;
  if (const auto peer = fabric.port(*fault.at).peer) {
    if (fabric.node(*peer).is_switch()) links.push_back(*fault.at);
    return;
  }
  const std::optional<NodeIndex> far = fault.peer && fault.peer->node ? fabric.find(*fault.peer->node) : std::nullopt;
  if (far && fabric.nodes[*far].is_switch()) weakened.insert(weakened.end(), {fault.at->node, *far});
}

void add_hosts_on(const Fabric& fabric, std::span<const PortRef> ends, std::span<const NodeIndex> switches,
                  Finding& finding) {
  for (const PortRef end : ends) {
    const std::optional<PortRef> peer = fabric.port(end).peer;
    const auto host = fabric.node(end).host();
    if (host && peer && std::ranges::binary_search(switches, peer->node)) finding.hosts_touched.emplace_back(*host);
  }
}

}  // namespace

void name_link_users(Diagnosis& diagnosis, const Fabric& fabric, const topology::Selector& selector,
                     const JobSource& running) {
  std::vector<Finding*> findings;
  std::vector<std::vector<PortRef>> link_sets;
  std::vector<std::vector<NodeIndex>> weakened;
  for (Finding& finding : diagnosis.findings) {
    std::vector<PortRef> links;
    std::vector<NodeIndex> switches;
    for (const Fault& fault : finding.faults) add_links(fabric, fault, links, switches);
    if (finding.check == Check::credit_loop)
      links = finding.severity == Severity::note ? std::vector<PortRef>{} : finding.faults.front().concerns;
    if (links.empty() && switches.empty()) continue;
    std::ranges::sort(switches);
    findings.push_back(&finding);
    link_sets.push_back(std::move(links));
    weakened.push_back(std::move(switches));
  }
  if (findings.empty()) return;

  const Scope scope(fabric, selector);
  const std::vector<jobs::Job> all_jobs = running();
  std::vector<routing::LinkUse> uses = routing::find_link_users(fabric, link_sets, scope.ends(), all_jobs);
  for (std::size_t i = 0; i < findings.size(); ++i) {
    Finding& finding = *findings[i];
    add_hosts_on(fabric, scope.ends(), weakened[i], finding);
    const jobs::HostIndex on_switches(finding.hosts_touched);
    for (const jobs::Job& job : all_jobs) {
      const auto is_there = [&](const std::string& host) { return on_switches.contains(host); };
      if (std::ranges::any_of(job.hosts, is_there) && !std::ranges::all_of(job.hosts, is_there))
        finding.jobs.push_back(job.id);
    }
    std::ranges::move(uses[i].hosts, std::back_inserter(finding.hosts_touched));
    for (const jobs::Job& job : uses[i].jobs) finding.jobs.push_back(job.id);
    sort_unique(finding.hosts_touched);
    sort_unique(finding.jobs);
  }
}

}  // namespace fabric_inspect::checks
