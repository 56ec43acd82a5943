#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ostream>
#include <ranges>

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

/// From 24.11 on, a longer SwitchName stops slurmctld.
constexpr std::size_t kLongestSlurmName = 64;
/// It leaves room for "-hosts", a GUID and a count.
constexpr std::size_t kLongestSlurmStem = kLongestSlurmName - 6 - 17 - 5;

std::string wanted_slurm_name(const Fabric& fabric, const topology::Tiers& tiers,
                              const topology::HostTreeBranch& branch) {
  if (branch.switches.empty()) return "fabric";
  const NodeIndex first = branch.switches.front();
  const Node& node = fabric.nodes[first];
  std::string name = has_own_name(node) ? short_label(node).substr(0, kLongestSlurmStem) : "";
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
    if (const std::size_t count = ++uses[names[i]]; count > 1) names[i] += fmt::format("x{}", count);
  }
  return names;
}

/// Writes the comments that both forms start with.
topology::HostTree start_slurm_file(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                                    std::string_view plugin) {
  topology::HostTree tree = topology::build_host_tree(fabric, tiers);
  if (tree.branches.empty()) {
    throw InputError("there is no topology for Slurm: no adapter that names a host is cabled to a switch",
                     "run rdma-ndd on the hosts, or name the adapters with --node-name-map");
  }
  out << "# topology.conf for TopologyPlugin=topology/" << plugin << ", written by ibwalk.\n";
  for (const std::string& note : export_notes(fabric)) write_slurm_comment(out, note);
  for (const NodeIndex adapter : tree.misnamed) {
    write_slurm_comment(
        out, "Left out, since its host's name is not a valid one: " + topology::describe_place(fabric, adapter));
  }
  return tree;
}

/// The branches with hosts, in groups that share the branch above them. Slurm joins blocks that follow each other.
std::vector<std::vector<std::size_t>> block_groups(const topology::HostTree& tree) {
  std::vector<std::vector<std::size_t>> groups;
  std::vector<bool> is_met(tree.branches.size());
  for (std::vector<std::vector<std::size_t>> pending{{tree.branches.size() - 1}}; !pending.empty();) {
    const std::vector<std::size_t> siblings = std::move(pending.back());
    pending.pop_back();
    std::vector<std::size_t> blocks;
    for (const std::size_t branch : siblings | std::views::reverse) {
      if (is_met[branch]) continue;
      is_met[branch] = true;
      if (tree.branches[branch].children.empty())
        blocks.insert(blocks.begin(), branch);
      else
        pending.push_back(tree.branches[branch].children);
    }
    if (!blocks.empty()) groups.push_back(std::move(blocks));
  }
  return groups;
}

}  // namespace

std::vector<NodeIndex> write_slurm_blocks(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers) {
  const topology::HostTree tree = start_slurm_file(out, fabric, tiers, "block");
  const std::vector<std::string> names = slurm_names(fabric, tiers, tree);
  const std::vector<std::vector<std::size_t>> groups = block_groups(tree);
  std::size_t smallest = SIZE_MAX, largest = 0;
  for (const std::vector<std::size_t>& group : groups) {
    for (const std::size_t block : group) {
      const std::vector<std::string>& hosts = tree.branches[block].hosts;
      smallest = std::min(smallest, hosts.size());
      largest = std::max(largest, hosts.size());
      out << fmt::format("BlockName={} Nodes={}\n", names[block], jobs::compress_host_list(hosts));
    }
  }
  if (smallest < largest) {
    write_slurm_comment(out, fmt::format("Blocks have {} to {} hosts, and none may have fewer than the first size.",
                                         smallest, largest));
  }
  // A higher size must be the first times a power of two.
  const std::size_t width = groups.front().size();
  const bool has_second_level = groups.size() > 1 && width > 1 && std::has_single_bit(width) &&
                                std::ranges::all_of(groups, [&](const auto& group) { return group.size() == width; });
  out << fmt::format("BlockSizes={}{}\n", smallest, has_second_level ? fmt::format(",{}", smallest * width) : "");
  return tree.misnamed;
}

std::vector<NodeIndex> write_slurm_topology(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers) {
  const topology::HostTree tree = start_slurm_file(out, fabric, tiers, "tree");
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
