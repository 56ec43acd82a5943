#include "topology/targets.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "topology/lookup.hpp"

namespace fabric_inspect::topology {
namespace {

/// Hosts and names have an index. Anything else takes a search of the whole fabric.
constexpr std::size_t kMostSearches = 1000;

class TargetFinder {
 public:
  explicit TargetFinder(const Fabric& fabric) : fabric_(fabric) {
    for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
      const Node& node = fabric.nodes[index];
      names_.add(node.label(), index);
      if (node.host()) names_.add(*node.host(), index);
    }
  }

  void add(const std::string& target) {
    if (take(find_one(target)) || take(find_mft_name(target))) return;
    const bool is_list = target.find_first_of("[,") != std::string::npos;
    std::vector<std::string> members = is_list ? jobs::expand_host_list(target) : std::vector<std::string>{};
    if (members.empty()) members = {target};
    const std::size_t missing_before = result_.missing.size();
    for (const std::string& member : members) {
      if (!take(find_one(member))) result_.missing.push_back(member);
    }
    if (result_.missing.size() - missing_before == members.size()) look_up_or_throw(fabric_, members.front());
  }

  Targets result() && {
    result_.nodes.assign(nodes_.begin(), nodes_.end());
    return std::move(result_);
  }

 private:
  bool take(const std::vector<NodeIndex>& found) {
    nodes_.insert(found.begin(), found.end());
    return !found.empty();
  }

  std::vector<NodeIndex> find_one(std::string_view thing) {
    if (const auto named = names_.find(trim(thing)); !named.empty()) return {named.begin(), named.end()};
    if (++searches_ > kMostSearches) {
      throw InputError(
          fmt::format("more than {} targets are no host or name on this fabric, such as '{}'", kMostSearches, thing),
          "leave out the targets to ask every device");
    }
    return look_up(fabric_, thing);
  }

  /// Such a name ends in a LID, and perhaps the local adapter and port. Some hold a GUID too, which outlasts the LID.
  std::vector<NodeIndex> find_mft_name(std::string_view target) {
    const std::string name = lower_case(trim(target));
    const std::size_t at = name.rfind("lid-");
    if (at == std::string::npos || name.find(',') < at) return {};
    std::vector<NodeIndex> by_lid = look_up(fabric_, name.substr(at, name.find(',') - at));
    for (const std::string_view part : split(std::string_view(name).substr(0, at), "_")) {
      const auto guid = part.starts_with("0x") ? parse_guid(part) : std::nullopt;
      auto by_guid = guid ? look_up(fabric_, to_string(*guid)) : by_lid;
      if (by_guid == by_lid) continue;
      result_.warnings.push_back(fmt::format(
          "{} is out of date: {}", target,
          by_guid.empty() ? "no device has its GUID, so its LID is used" : "its LID has moved, so its GUID is used"));
      if (!by_guid.empty()) return by_guid;
    }
    return by_lid;
  }

  const Fabric& fabric_;
  jobs::HostIndex names_;
  std::set<NodeIndex> nodes_;
  std::size_t searches_ = 0;
  Targets result_;
};

}  // namespace

Targets find_targets(const Fabric& fabric, std::span<const std::string> targets) {
  TargetFinder finder(fabric);
  for (const std::string& target : targets) finder.add(target);
  return std::move(finder).result();
}

}  // namespace fabric_inspect::topology
