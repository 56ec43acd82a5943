// In a fabric of rails, a leaf serves the same adapter of each host. Most fabrics are not built so, and there no leaf
// has a rail, or no host shares several leaves with others of its build.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/rails.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {
namespace {

class RailJudge {
 public:
  explicit RailJudge(const CheckContext& context) : context_(context), map_(context.host_map()) {
    for (const RailedHost& host : map_.hosts) {
      if (host.rails.size() < 2) continue;
      for (const Rail& rail : host.rails) ++names_on_leaf_[{rail.leaf.node, host.build}][rail.name];
    }
  }

  Faults judge_all() const {
    Faults faults;
    for (std::size_t host = 0; host < map_.hosts.size(); ++host) {
      if (map_.hosts[host].rails.size() < 2) continue;
      std::map<std::string_view, Stray> strays;
      for (const Rail& rail : map_.hosts[host].rails) {
        if (const auto stray = judge(host, rail)) strays.emplace(rail.name, *stray);
      }
      for (const auto& [name, stray] : strays) {
        const auto twin = strays.find(stray.rail_of_leaf);
        const bool is_swap = twin != strays.end() && twin->second.rail_of_leaf == name;
        if (!is_swap || name < twin->first) faults.push_back(describe(host, name, stray, is_swap));
      }
    }
    return faults;
  }

 private:
  static constexpr std::size_t kFewestWitnesses = 2;

  struct Stray {
    std::string_view rail_of_leaf;
    NodeIndex right_leaf;
    std::size_t witnesses;
  };

  /// The adapter that at least three in four of the comparable hosts' links on a leaf belong to.
  std::optional<std::string_view> rail_of(NodeIndex leaf, std::size_t build, std::size_t without) const {
    const auto& counts = names_on_leaf_.at({leaf, build});
    std::size_t total = 0;
    for (const auto& [name, count] : counts) total += count;
    const std::string_view name = most_common(counts);
    const bool is_clear = counts.at(name) >= kFewestWitnesses && counts.at(name) * 4 >= (total - without) * 3;
    return is_clear ? std::optional(name) : std::nullopt;
  }

  std::optional<Stray> judge(std::size_t host, const Rail& rail) const {
    const std::size_t build = map_.hosts[host].build;
    const std::string_view name = rail.name;
    const std::optional<std::string_view> serves = rail_of(rail.leaf.node, build, 1);
    if (!serves || *serves == name) return std::nullopt;
    std::map<NodeIndex, std::size_t> leaves;
    for (const std::size_t other : map_.neighbours(host, 2)) {
      if (map_.hosts[other].build == build) ++leaves[map_.hosts[other].rail(name)->leaf.node];
    }
    if (leaves.empty()) return std::nullopt;
    const NodeIndex right_leaf = most_common(leaves);
    if (leaves[right_leaf] < kFewestWitnesses || rail_of(right_leaf, build, 1) != name) return std::nullopt;
    return Stray{*serves, right_leaf, leaves[right_leaf]};
  }

  Fault describe(std::size_t number, std::string_view name, const Stray& stray, bool is_swap) const {
    const RailedHost& host = map_.hosts[number];
    const Rail& rail = *host.rail(name);
    const std::string right_leaf = distinct_label(context_.fabric.nodes[stray.right_leaf]);
    Fault fault{.at = rail.adapter,
                .summary = fmt::format("{} of {} is on the leaf of rail {}", name, host.name, stray.rail_of_leaf),
                .evidence = fmt::format("{}; {} have {} on {}", context_.ends(rail.adapter),
                                        counted(stray.witnesses, "comparable host"), name, right_leaf),
                .remedy = "move its cable to " + right_leaf,
                .kind = {"adapters are on the wrong rail"},
                .concerns = {rail.adapter}};
    if (!is_swap) return fault;
    const Rail& twin = *host.rail(stray.rail_of_leaf);
    fault.summary = fmt::format("{} and {} of {} are swapped", name, stray.rail_of_leaf, host.name);
    fault.evidence = fmt::format("{} and {}; {} have them the other way round", context_.ends(rail.adapter),
                                 context_.ends(twin.adapter), counted(stray.witnesses, "comparable host"));
    fault.remedy = "exchange the two cables at the host";
    fault.kind = {"pairs of adapters are swapped"};
    fault.concerns.push_back(twin.adapter);
    fault.also_at = {twin.adapter};
    return fault;
  }

  const CheckContext& context_;
  const HostMap& map_;
  // By leaf and build.
  std::map<std::pair<NodeIndex, std::size_t>, std::map<std::string_view, std::size_t>> names_on_leaf_;
};

}  // namespace

Faults check_rail_miswired(const CheckContext& context) { return RailJudge(context).judge_all(); }

}  // namespace fabric_inspect::checks
