#include "firmware/burn/reboot_groups.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace fabric_inspect::firmware {
namespace {

void sort_for_packing(std::vector<Reboot>& reboots) {
  std::ranges::sort(reboots, [](const Reboot& a, const Reboot& b) {
    return std::pair(b.hosts.size(), a.switches.front()) < std::pair(a.hosts.size(), b.switches.front());
  });
}

Reboot joined(const Reboots& members) {
  Reboot all;
  std::set<HostNumber> hosts;
  for (const Reboot* member : members) {
    all.switches.push_back(member->switches.front());
    hosts.insert(member->hosts.begin(), member->hosts.end());
    all.most_for_one_switch = std::max(all.most_for_one_switch, member->most_for_one_switch);
  }
  all.hosts.assign(hosts.begin(), hosts.end());
  return all;
}

class RebootGrouper {
 public:
  RebootGrouper(const OutageGraph& graph, WavePacker& packer)
      : graph_(graph), packer_(packer), outage_(graph), led_by_(graph.switches.size()) {}

  std::vector<Reboots> groups;

  void add(const Reboot& single) {
    for (const std::size_t group : groups_like(single.switches.front())) {
      if (try_join(groups[group], single)) return;
    }
    led_by_[single.switches.front()] = groups.size();
    groups.push_back({&single});
  }

 private:
  /// Those whose first switch shares most of its hosts with this one, and this one most of its own; the closest first.
  std::vector<std::size_t> groups_like(SwitchNumber number) const {
    const std::vector<HostNumber>& hosts = graph_.switches[number].hosts;
    std::map<SwitchNumber, std::size_t> shared;
    for (const HostNumber host : hosts) {
      for (const SwitchNumber other : graph_.hosts[host].switches) {
        if (led_by_[other]) ++shared[other];
      }
    }
    std::multimap<std::size_t, std::size_t> by_difference;
    for (const auto& [other, count] : shared) {
      const std::size_t others = graph_.switches[other].hosts.size();
      if (2 * count > std::max(hosts.size(), others)) {
        by_difference.emplace(hosts.size() + others - 2 * count, *led_by_[other]);
      }
    }
    std::vector<std::size_t> found;
    for (const auto& entry : by_difference) found.push_back(entry.second);
    return found;
  }

  bool try_join(Reboots& group, const Reboot& single) {
    for (const Reboot* member : group) outage_.push(*member);
    if (packer_.try_push(outage_, single)) group.push_back(&single);
    while (!outage_.removals().empty()) outage_.pop();
    return group.back() == &single;
  }

  const OutageGraph& graph_;
  WavePacker& packer_;
  Outage outage_;
  std::vector<std::optional<std::size_t>> led_by_;  // by switch
};

}  // namespace

std::vector<Reboot> group_reboots(const Fabric& fabric, const OutageGraph& graph, WavePacker& packer,
                                  std::vector<Reboot> singles) {
  sort_for_packing(singles);
  const auto psid_of = [&](const Reboot* single) -> std::string_view {
    return fabric.nodes[graph.switches[single->switches.front()].node].firmware->psid;
  };
  // Keeping one switch single can change the other groups, and leave another PSID without.
  for (Reboots kept_single;;) {
    RebootGrouper grouper(graph, packer);
    for (const Reboot* single : kept_single) grouper.groups.push_back({single});
    for (const Reboot& single : singles) {
      if (std::ranges::count(kept_single, &single) == 0) grouper.add(single);
    }
    std::set<std::string_view> has_single;
    for (const Reboots& group : grouper.groups) {
      if (group.size() == 1) has_single.insert(psid_of(group.front()));
    }
    const auto mildest_without = std::find_if(
        singles.rbegin(), singles.rend(), [&](const Reboot& single) { return !has_single.contains(psid_of(&single)); });
    if (mildest_without != singles.rend()) {
      kept_single.push_back(&*mildest_without);
      continue;
    }
    std::vector<Reboot> reboots(grouper.groups.size());
    std::ranges::transform(grouper.groups, reboots.begin(), joined);
    sort_for_packing(reboots);
    return reboots;
  }
}

}  // namespace fabric_inspect::firmware
