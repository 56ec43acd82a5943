// A switch is compared only with those that hang below mostly the same switches, so that a pod of another design, or a
// management leaf, is not blamed for being different.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/cables.hpp"
#include "base/text.hpp"
#include "checks/check_functions.hpp"

namespace fabric_inspect {
namespace {

class UplinkCensus {
 public:
  explicit UplinkCensus(const Examination& exam)
      : exam_(exam), uppers_(exam.fabric.nodes.size()), lowers_(uppers_.size()), totals_(uppers_.size()) {
    for (const Link cable : exam.cables) {
      if (exam.role(cable.a) != LinkRole::up) continue;
      if (uppers_[cable.a.node][cable.b.node]++ == 0) lowers_[cable.b.node].push_back(cable.a.node);
      ++totals_[cable.a.node];
    }
  }

  std::optional<Fault> judge(NodeIndex lower) const {
    if (totals_[lower] == 0) return std::nullopt;
    const std::vector<NodeIndex> like = like_switches(lower);
    std::map<std::size_t, std::size_t> sizes;
    for (const NodeIndex each : like) ++sizes[totals_[each]];
    const std::size_t due = most_common(sizes);
    const std::size_t has = totals_[lower];
    if (has + count_unexplored(lower) >= due) return std::nullopt;

    std::vector<NodeIndex> models = like;
    std::erase_if(models, [&](NodeIndex each) { return totals_[each] != due; });
    const std::vector<std::string> lacking = lacking_cables(lower, models);
    // Fewer cables to every one of several switches is a thinner design, not a cable that failed.
    const bool is_by_design = uppers_[lower].size() > 1 && lacking.size() == uppers_[lower].size() && is_even(lower) &&
                              uppers_[lower].size() == uppers_[models.front()].size();
    const std::vector<PortNumber> idle = idle_ports(lower, models);
    const std::string name = exam_.fabric.nodes[lower].label();
    const std::string tier = exam_.tiers.is_leaf(lower) ? "leaves" : tier_name(exam_.tiers.of[lower]) + " switches";
    Fault fault{.severity = is_by_design || exam_.scope.is_job() ? Severity::note : Severity::warning,
                .at = PortRef{lower, idle.size() == due - has ? idle.front() : PortNumber{0}},
                .summary = fmt::format("{} has {} of {}", name, counted(has, "uplink"), due),
                .evidence = fmt::format("{} like it {} {}", counted(models.size(), "switch", "switches"),
                                        models.size() == 1 ? "has" : "have", due),
                .remedy = is_by_design ? "nothing, if it was built so" : "find the cable, and reseat or replace it",
                .kind = {.many = fmt::format("{} have {{}} uplinks of {}", tier, due), .figure = has},
                .concerns = exam_.uplinks(lower)};
    if (!lacking.empty() && !is_by_design) {
      fault.summary +=
          fmt::format(": {} missing to {}", due - has == 1 ? "a cable is" : "cables are", list_names(lacking));
    }
    if (idle.size() == due - has) fault.evidence += ", and use " + describe_ports(idle);
    return fault;
  }

 private:
  /// With the switch itself.
  std::vector<NodeIndex> like_switches(NodeIndex lower) const {
    std::map<NodeIndex, std::size_t> shared;
    for (const auto& [upper, cables] : uppers_[lower]) {
      for (const NodeIndex other : lowers_[upper]) ++shared[other];
    }
    std::vector<NodeIndex> like;
    for (const auto& [other, count] : shared) {
      // Half is enough where it is all that the switch has left.
      const std::size_t most = std::max(uppers_[lower].size(), uppers_[other].size());
      const bool is_like = count * 2 > most || (count * 2 == most && count == uppers_[lower].size());
      if (is_like && exam_.tiers.of[other] == exam_.tiers.of[lower]) like.push_back(other);
    }
    return like;
  }

  /// Ports behind which an uplink may hide.
  std::size_t count_unexplored(NodeIndex lower) const {
    return static_cast<std::size_t>(std::ranges::count_if(exam_.fabric.nodes[lower].ports, [&](const Port& port) {
      return port.is_unexplored() && (!port.link.is_up() || exam_.is_uplink_port({lower, port.number}));
    }));
  }

  bool is_even(NodeIndex lower) const {
    return std::ranges::all_of(uppers_[lower],
                               [&](const auto& each) { return each.second == uppers_[lower].begin()->second; });
  }

  /// The upper switches to which most of the models have more cables.
  std::vector<std::string> lacking_cables(NodeIndex lower, const std::vector<NodeIndex>& models) const {
    std::map<NodeIndex, std::size_t> votes;
    for (const NodeIndex model : models) {
      for (const auto& [upper, cables] : uppers_[model]) {
        const auto own = uppers_[lower].find(upper);
        if (own == uppers_[lower].end() || own->second < cables) ++votes[upper];
      }
    }
    std::vector<std::string> names;
    for (const auto& [upper, count] : votes) {
      if (count * 2 > models.size()) names.push_back(short_label(exam_.fabric.nodes[upper]));
    }
    return names;
  }

  /// Those without a link, on which most of the models have an uplink.
  std::vector<PortNumber> idle_ports(NodeIndex lower, const std::vector<NodeIndex>& models) const {
    std::vector<PortNumber> idle;
    for (const Port& port : exam_.fabric.nodes[lower].ports) {
      const auto has_uplink = [&](NodeIndex model) {
        const Port* same = exam_.fabric.nodes[model].find_port(port.number);
        return same != nullptr && same->peer && exam_.role({model, port.number}) == LinkRole::up;
      };
      if (!port.peer && static_cast<std::size_t>(std::ranges::count_if(models, has_uplink)) * 2 > models.size()) {
        idle.push_back(port.number);
      }
    }
    return idle;
  }

  static std::string describe_ports(const std::vector<PortNumber>& ports) {
    std::vector<std::string> numbers(ports.size());
    std::ranges::transform(ports, numbers.begin(), [](PortNumber port) { return std::to_string(port); });
    return fmt::format("{} {}, down here", ports.size() == 1 ? "port" : "ports", join(numbers));
  }

  const Examination& exam_;
  std::vector<std::map<NodeIndex, std::size_t>> uppers_;  // by node: cables to each switch above
  std::vector<std::vector<NodeIndex>> lowers_;
  std::vector<std::size_t> totals_;
};

}  // namespace

Faults check_uplinks_uneven(const Examination& exam) {
  const UplinkCensus census(exam);
  Faults faults;
  for (NodeIndex index = 0; index < exam.fabric.nodes.size(); ++index) {
    if (auto fault = census.judge(index)) faults.push_back(std::move(*fault));
  }
  return faults;
}

}  // namespace fabric_inspect
