#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {
namespace {

std::string list_managers(const Fabric& fabric, const std::vector<SubnetManager>& managers) {
  std::vector<std::string> texts;
  texts.reserve(managers.size());
  for (const SubnetManager& manager : managers) {
    texts.push_back(fmt::format("{} ({}{})", distinct_label(fabric.node(manager.at)),
                                manager.state ? word(*manager.state) : "does not answer",
                                manager.priority ? fmt::format(", priority {}", *manager.priority) : ""));
  }
  return join(texts);
}

Fault lack_of_master(const Fabric& fabric) {
  const std::vector<SubnetManager>& managers = *fabric.managers;
  const bool may_be_unseen = managers.empty() && !fabric.gaps.empty() && is_configured(fabric);
  Fault fault{.severity = may_be_unseen ? Severity::warning : Severity::error,
              .summary = may_be_unseen ? "no subnet manager runs on the nodes that answered"
                                       : "the subnet has no master subnet manager",
              .evidence = managers.empty() ? "no port runs one" : "found: " + list_managers(fabric, managers),
              .remedy = managers.empty() ? "start opensm on a host, or enable the manager of a managed switch"
                                         : "read the manager's log, and restart it if it hangs"};
  fault.evidence += is_configured(fabric) ? "; traffic flows, but any port that restarts will stay unconfigured"
                                          : "; no port is active, so nothing can communicate";
  if (!managers.empty()) fault.at = managers.front().at;
  return fault;
}

}  // namespace

bool is_configured(const Fabric& fabric) {
  return std::ranges::any_of(fabric.nodes, [](const Node& node) {
    return std::ranges::any_of(node.ports, [](const Port& port) { return port.link->state == PortState::active; });
  });
}

std::optional<Skipped> unless_managers_are_known(const CheckContext& context) {
  const auto& managers = context.fabric.managers;
  // An excerpt keeps an empty list only where the whole subnet had no manager.
  if (context.is_excerpt && managers != std::vector<SubnetManager>{} && context.fabric.masters().empty()) {
    return Skipped{SkipCause::part_of_fabric, std::string(kOnlyAPart)};
  }
  if (managers) return std::nullopt;
  return context.skipped(SkipCause::no_managers, "subnet managers are unknown");
}

Faults check_subnet_manager(const CheckContext& context) {
  const Fabric& fabric = context.fabric;
  const std::vector<SubnetManager> masters = fabric.masters();
  Faults faults;
  if (masters.empty()) faults.push_back(lack_of_master(fabric));
  if (masters.size() > 1) {
    faults.push_back({.severity = Severity::error,
                      .at = masters.back().at,
                      .summary = fmt::format("{} subnet managers are master at once", masters.size()),
                      .evidence = list_managers(fabric, masters),
                      .remedy = "give them the same SM_Key so that they agree on one, or stop all but one"});
  }
  for (Fault& fault : faults) fault.concerns_everyone = true;
  for (const SubnetManager& manager : *fabric.managers) {
    if (manager.state || masters.empty()) continue;
    faults.push_back(
        {.at = manager.at,
         .summary = fmt::format("the subnet manager on {} does not answer", distinct_label(fabric.node(manager.at))),
         .evidence = "its port claims to run one; it could not take over from the master",
         .remedy = "restart it"});
  }
  return faults;
}

}  // namespace fabric_inspect::checks
