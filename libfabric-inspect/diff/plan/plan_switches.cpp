#include "diff/plan/plan_switches.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "diff/plan/plan_names.hpp"

namespace fabric_inspect::diff {
namespace {

/// More namesakes than a host has adapters share a default name, and point to no switch.
constexpr std::size_t kMostWitnesses = 64;

class SwitchRecogniser {
 public:
  SwitchRecogniser(const CablingPlan& plan, const Fabric& fabric)
      : fabric_(fabric), names_(fabric), is_known_(fabric.nodes.size()) {
    for (const PlannedCable& cable : plan.cables) {
      const std::array ends{enter(cable.ends[0].name), enter(cable.ends[1].name)};
      for (const std::size_t side : {0U, 1U}) {
        Device& device = devices_[ends[side]];
        if (device.nodes.empty()) device.far_ends.emplace(ends[1 - side], cable.ends[1 - side].port);
      }
    }
  }

  std::vector<RecognisedSwitch> recognise() {
    std::set<std::size_t> waiting;
    for (std::size_t device = 0; device < devices_.size(); ++device) waiting.insert(device);
    std::vector<RecognisedSwitch> found;
    while (!waiting.empty()) {
      for (const Claim& claim : claims_of(std::exchange(waiting, {}))) {
        if (is_known_[claim.node]) continue;
        is_known_[claim.node] = true;
        Device& device = devices_[claim.device];
        device.nodes = {claim.node};
        found.push_back({claim.node, std::string(device.name)});
        for (const auto& [neighbour, port] : device.far_ends) waiting.insert(neighbour);
      }
    }
    return found;
  }

 private:
  /// What the plan means by one name.
  struct Device {
    std::string_view name;
    std::vector<NodeIndex> nodes;
    std::set<std::pair<std::size_t, std::optional<PortNumber>>> far_ends;  // of its cables, if it had no node
  };
  struct Claim {
    std::size_t device;
    NodeIndex node;
    std::size_t cables;
  };

  std::size_t enter(std::string_view name) {
    const Namesakes& namesakes = names_.find(name);
    const auto [entry, is_new] = device_of_.try_emplace(&namesakes, devices_.size());
    if (is_new) {
      devices_.push_back({name, namesakes.nodes});
      for (const NodeIndex node : namesakes.nodes) is_known_[node] = true;
    }
    return entry->second;
  }

  /// The switches that a planned cable does lead to, from its other end.
  std::set<NodeIndex> switches_at(const Device& witness, std::optional<PortNumber> number) const {
    std::set<NodeIndex> switches;
    if (witness.nodes.size() > kMostWitnesses) return switches;
    for (const NodeIndex node : witness.nodes) {
      for (const Port& port : fabric_.nodes[node].ports) {
        if (!port.peer || number.value_or(port.number) != port.number) continue;
        if (fabric_.node(*port.peer).is_switch()) switches.insert(port.peer->node);
      }
    }
    return switches;
  }

  /// None in a tie, as between the rails of hosts whose adapters the plan does not name.
  std::optional<Claim> claim_of(std::size_t device) const {
    if (!devices_[device].nodes.empty()) return std::nullopt;
    std::map<NodeIndex, std::size_t> votes;
    std::size_t voters = 0;
    for (const auto& [witness, port] : devices_[device].far_ends) {
      const std::set<NodeIndex> switches = switches_at(devices_[witness], port);
      voters += switches.empty() ? 0 : 1;
      for (const NodeIndex node : switches) votes[node] += is_known_[node] ? 0 : 1;
    }
    const auto cables_of_vote = [](const auto& vote) { return vote.second; };
    const auto best = std::ranges::max_element(votes, {}, cables_of_vote);
    if (best == votes.end() || best->second < 2 || 2 * best->second <= voters) return std::nullopt;
    if (std::ranges::count(votes, best->second, cables_of_vote) > 1) return std::nullopt;
    return Claim{device, best->first, best->second};
  }

  /// The strongest first.
  std::vector<Claim> claims_of(const std::set<std::size_t>& devices) const {
    std::vector<Claim> claims;
    for (const std::size_t device : devices) {
      if (const auto claim = claim_of(device)) claims.push_back(*claim);
    }
    std::ranges::stable_sort(claims, std::greater{}, &Claim::cables);
    return claims;
  }

  const Fabric& fabric_;
  PlanNames names_;
  std::vector<bool> is_known_;  // by node: whether some name of the plan means it
  std::vector<Device> devices_;
  std::unordered_map<const Namesakes*, std::size_t> device_of_;
};

}  // namespace

std::vector<RecognisedSwitch> recognise_switches(const CablingPlan& plan, const Fabric& fabric) {
  return SwitchRecogniser(plan, fabric).recognise();
}

}  // namespace fabric_inspect::diff
