#include <fmt/format.h>

#include "base/text.hpp"
#include "checks/fabric/routing/routing_checks.hpp"
#include "model/naming.hpp"
#include "routing/multicast.hpp"

namespace fabric_inspect::checks {

Faults check_multicast_broken(const CheckContext& context) {
  const Fabric& fabric = context.fabric;
  Faults faults;
  for (routing::BrokenTree& tree : routing::find_broken_trees(fabric)) {
    std::vector<std::string> members;
    members.reserve(tree.members.size());
    for (const PortRef member : tree.members) members.push_back(host_or_label(fabric.node(member)));
    const bool is_cycle = tree.flaw == routing::BrokenTree::Flaw::cycle;
    faults.push_back(
        {.severity = Severity::error,
         .at = tree.at,
         .summary = is_cycle ? fmt::format("the tree of multicast group {:#x} has a cycle through {}", raw(tree.group),
                                           context.ends(tree.at))
                             : fmt::format("the tree of multicast group {:#x} is split at {}", raw(tree.group),
                                           fabric.label(tree.at)),
         .evidence = is_cycle ? "its packets circle and multiply"
                              : list_names(members) + " and the other members cannot reach each other both ways",
         .remedy = "make the subnet manager sweep (opensm: SIGHUP), and read its log for why multicast routing failed",
         .kind = {.many = is_cycle ? "multicast trees have a cycle" : "multicast trees are split",
                  .has_one_cause = true},
         .concerns = std::move(tree.members),
         .concerns_everyone = is_cycle});
  }
  return faults;
}

}  // namespace fabric_inspect::checks
