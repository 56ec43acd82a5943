#include "diff/change_filter.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "topology/rail_filter.hpp"

namespace fabric_inspect::diff {

ChangeFilter::ChangeFilter(topology::Selector selector)
    : selector_(std::move(selector)), missing_hosts_(selector_.hosts.begin(), selector_.hosts.end()) {}

topology::Selection ChangeFilter::add(const Fabric& fabric) {
  topology::Selection selection;
  try {
    selection = topology::select_part(fabric, selector_);
  } catch (const InputError& error) {
    refusal_ = error.what();
    return {};
  }
  if (selector_.selects_all()) return selection;
  for (const NodeIndex node : selection.node_list()) ports_.try_emplace(fabric.nodes[node].id);
  for (const PortRef port : selection.ports) {
    // Every switch is selected with a rail, and an empty port's news is that of the node that was in it.
    if (fabric.port(port).peer || fabric.port(port).is_unexplored()) ports_[fabric.node(port).id].insert(port.port);
  }
  const std::set<std::string> missing(selection.missing_hosts.begin(), selection.missing_hosts.end());
  std::erase_if(missing_hosts_, [&](const std::string& host) { return !missing.contains(host); });
  return selection;
}

void ChangeFilter::add(const CablingPlan& plan) {
  if (selector_.selects_all()) return;
  const jobs::HostIndex wanted(selector_.hosts);
  topology::RailFilter rail(selector_.rail);
  for (const PlannedCable& cable : plan.cables) {
    for (const PlannedEnd& end : cable.ends) {
      const Node adapter{.description = end.name};
      const std::vector<std::size_t> hosts = wanted.find(adapter.host().value_or(""));
      if ((hosts.empty() && !selector_.hosts.empty()) || !rail.passes(adapter)) continue;
      planned_names_.insert(end.name);
      for (const std::size_t host : hosts) missing_hosts_.erase(selector_.hosts[host]);
    }
  }
}

bool ChangeFilter::admits(const Spot& spot) const {
  if (!spot.id) return planned_names_.contains(spot.name);
  const auto found = ports_.find(*spot.id);
  return found != ports_.end() && (!spot.port || found->second.contains(*spot.port));
}

bool ChangeFilter::admits(const Change& change) const {
  const auto admits_value = [&](const ChangedValue& value) {
    return std::holds_alternative<Spot>(value) && admits(std::get<Spot>(value));
  };
  return selector_.selects_all() || admits(change.subject) || admits_value(change.before) ||
         admits_value(change.after) ||
         std::ranges::any_of(change.related, [&](const Spot& spot) { return admits(spot); });
}

std::optional<std::string> ChangeFilter::describe_missing_hosts() const {
  if (!selector_.selects_all() && ports_.empty() && planned_names_.empty()) throw InputError(refusal_);
  if (missing_hosts_.empty()) return std::nullopt;
  return counted(missing_hosts_.size(), "host is", "hosts are") +
         " on neither side: " + jobs::compress_host_list({missing_hosts_.begin(), missing_hosts_.end()});
}

}  // namespace fabric_inspect::diff
