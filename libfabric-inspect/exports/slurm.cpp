#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "exports/exports.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"
#include "topology/host_tree.hpp"
#include "topology/unnamed.hpp"

namespace fabric_inspect::exports {
namespace {

/// In Slurm's files a backslash can continue a line.
void write_slurm_comment(std::ostream& out, std::string text) {
  std::ranges::replace(text, '\\', '/');
  out << "# " << text << '\n';
}

std::string wanted_slurm_name(const Fabric& fabric, const topology::Tiers& tiers,
                              const topology::HostTreeBranch& branch) {
  if (branch.switches.empty()) return "fabric";
  const NodeIndex first = branch.switches.front();
  const Node& node = fabric.nodes[first];
  std::string name = has_own_name(node) ? short_label(node).substr(0, 48) : "";
  std::ranges::replace_if(
      name,
      [](char c) {
        return c != '-' && !jobs::is_plain_host_name({&c, 1});
      },
      '_');
  if (!jobs::is_plain_host_name(name)) name = "switch";
  return !branch.hosts.empty() && !tiers.is_leaf(first) ? name + "-hosts" : name;
}

/// A name that several want gets each one's GUID, which does not shift when others come and go.
std::vector<std::string> slurm_names(const Fabric& fabric, const topology::Tiers& tiers,
                                     const topology::HostTree& tree) {
  std::vector<std::string> names;
  std::map<std::string, std::size_t> uses{{"switch", 1}};
  for (const topology::HostTreeBranch& branch : tree.branches)
    ++uses[names.emplace_back(wanted_slurm_name(fabric, tiers, branch))];
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (uses[names[i]] == 1 || tree.branches[i].switches.empty()) continue;
    names[i] += fmt::format("-{:016x}", raw(fabric.nodes[tree.branches[i].switches.front()].id.guid));
    while (++uses[names[i]] > 1) names[i] += "x";
  }
  return names;
}

}  // namespace

std::vector<NodeIndex> write_slurm_topology(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers) {
  const topology::HostTree tree = topology::build_host_tree(fabric, tiers);
  if (tree.branches.empty()) {
    throw InputError("there is no topology for Slurm: no adapter that names a host is cabled to a switch",
                     "run rdma-ndd on the hosts, or name the adapters with --node-name-map");
  }
  out << "# topology.conf for TopologyPlugin=topology/tree, written by ibwalk.\n";
  for (const std::string& note : export_notes(fabric)) write_slurm_comment(out, note);
  for (const NodeIndex adapter : tree.misnamed) {
    write_slurm_comment(
        out, "Left out, since its host's name is not a valid one: " + topology::describe_place(fabric, adapter));
  }
  const std::vector<std::string> names = slurm_names(fabric, tiers, tree);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const topology::HostTreeBranch& branch = tree.branches[i];
    std::vector<std::string> members;
    members.reserve(branch.switches.size());
    for (const NodeIndex node : branch.switches) members.push_back(short_label(fabric.nodes[node]));
    if (members.empty()) write_slurm_comment(out, "No one switch is above all the others.");
    if (members.size() > 1) {
      write_slurm_comment(out, fmt::format("{} as one: {}", counted(members.size(), "switch", "switches"),
                                           jobs::compress_host_list(members)));
    }
    std::vector<std::string> children;
    children.reserve(branch.children.size());
    for (const std::size_t child : branch.children) children.push_back(names[child]);
    out << fmt::format("SwitchName={} {}={}\n", names[i], children.empty() ? "Nodes" : "Switches",
                       jobs::compress_host_list(children.empty() ? branch.hosts : children));
  }
  return tree.misnamed;
}

}  // namespace fabric_inspect::exports
