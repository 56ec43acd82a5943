#include "diff/plan/plan_binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "diff/plan/plan_names.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::diff {
namespace {

struct NamedEnd {
  const Namesakes* name;
  std::optional<PortNumber> port;
  friend auto operator<=>(const NamedEnd&, const NamedEnd&) = default;

  bool admits(PortRef ref) const {
    return port.value_or(ref.port) == ref.port && std::ranges::binary_search(name->nodes, ref.node);
  }
};
using NamedCable = std::array<NamedEnd, 2>;

class PlanBinder {
 public:
  PlanBinder(const CablingPlan& plan, const Fabric& fabric, const topology::Tiers& tiers)
      : plan_(plan), fabric_(fabric), tiers_(tiers), names_(fabric), claims_(fabric.nodes.size()) {}

  BoundPlan bind() {
    std::vector<std::pair<std::size_t, NamedCable>> astray;
    for (std::size_t row = 0; row < plan_.cables.size(); ++row) {
      const NamedCable named{name_end(row, 0), name_end(row, 1)};
      if (is_internal(named[0]) || is_internal(named[1]) || is_repeat(row, named)) continue;
      if (!bind_as_cabled(row, named)) astray.emplace_back(row, named);
    }
    for (const auto& [row, named] : astray) {
      const PortRef first = bind_end(row, 0, named);
      add(row, first, bind_end(row, 1, named));
    }
    return std::move(bound_);
  }

 private:
  NamedEnd name_end(std::size_t row, std::size_t side) {
    const PlannedEnd& end = plan_.cables[row].ends[side];
    const Namesakes& name = names_.find(end.name);
    if (!end.port && !name.nodes.empty() && fabric_.nodes[name.nodes.front()].is_switch()) {
      throw InputError(
          fmt::format("{}, line {}: the switch {} has no port", plan_.name, plan_.cables[row].line, end.name));
    }
    return {&name, end.port};
  }

  bool is_internal(const NamedEnd& end) const {
    return !end.name->nodes.empty() && fabric_.nodes[end.name->nodes.front()].is_inside_a_switch();
  }

  /// Whether the name means one node, and could mean no other that happens to be off.
  bool is_definite(const NamedEnd& end) const {
    if (end.name->nodes.size() != 1 || end.name->is_host) return false;
    return end.name->is_guid || has_own_name(fabric_.nodes[end.name->nodes.front()]);
  }

  bool is_repeat(std::size_t row, const NamedCable& named) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (!is_definite(named[side]) || !named[side].port) continue;
      const PortRef port{named[side].name->nodes.front(), *named[side].port};
      const auto [entry, is_new] = planned_at_.try_emplace(port, row, named[1 - side]);
      const auto& [first_row, far] = entry->second;
      if (is_new) continue;
      if (first_row == row) {
        throw InputError(
            fmt::format("{}, line {}: both ends are in {}", plan_.name, plan_.cables[row].line, fabric_.label(port)));
      }
      const NamedEnd& other = named[1 - side];
      if (far == other || (far.port == other.port && !far.name->nodes.empty() && far.name->nodes == other.name->nodes))
        return true;
      throw InputError(fmt::format("{}, lines {} and {}: two cables are planned for {}", plan_.name,
                                   plan_.cables[first_row].line, plan_.cables[row].line, fabric_.label(port)));
    }
    return false;
  }

  bool is_claimed(PortRef port) const { return std::ranges::count(claims_[port.node], port.port) != 0; }
  PortRef claim(PortRef port) {
    claims_[port.node].push_back(port.port);
    return port;
  }

  /// A port of that node which the end admits, whose cable no row has claimed and passes the test.
  std::optional<PortRef> find_cabled(NodeIndex node, const NamedEnd& end, auto admits_peer) const {
    for (const Port& port : fabric_.nodes[node].ports) {
      const PortRef here{node, port.number};
      if (port.peer && end.admits(here) && admits_peer(*port.peer) && !is_claimed(here)) return here;
    }
    return std::nullopt;
  }

  bool bind_as_cabled(std::size_t row, NamedCable named) {
    if (named[1].name->nodes.size() < named[0].name->nodes.size()) std::swap(named[0], named[1]);
    const std::vector<NodeIndex>& nodes = named[0].name->nodes;
    // Thousands of nodes can share a factory name. Rows that read alike go on from where the last one stopped.
    std::size_t from_start = 0;
    for (std::size_t& next = nodes.size() > 1 ? resume_at_[named] : from_start; next < nodes.size(); ++next) {
      const auto here = find_cabled(nodes[next], named[0], [&](PortRef peer) { return named[1].admits(peer); });
      if (!here) continue;
      add(row, claim(*here), claim(*fabric_.port(*here).peer));
      return true;
    }
    return false;
  }

  /// For a row that is not cabled as planned.
  PortRef bind_end(std::size_t row, std::size_t side, const NamedCable& named) {
    const NamedEnd& end = named[side];
    const std::vector<NodeIndex>& nodes = end.name->nodes;
    if (is_definite(end) && end.port) return {nodes.front(), *end.port};
    const NamedEnd& far = named[1 - side];
    if (far.name->nodes.size() == 1) {
      const NamedEnd any_far_port{far.name};
      const auto there = find_cabled(far.name->nodes.front(), any_far_port, [&](PortRef peer) {
        return NamedEnd{end.name}.admits(peer) && !is_claimed(peer);
      });
      if (there) {
        const PortRef found = claim(*fabric_.port(*there).peer);
        return {found.node, end.port.value_or(found.port)};
      }
    }
    if (end.name->is_host || nodes.size() == 1) {
      for (const NodeIndex node : nodes) {
        if (const auto here = find_cabled(node, end, [](PortRef) { return true; })) return claim(*here);
      }
    }
    const PortNumber port = end.port.value_or(1);
    if (nodes.size() == 1 && !is_claimed({nodes.front(), port})) return {nodes.front(), port};
    bound_.strangers.push_back({plan_.cables[row].ends[side].name, nodes.size()});
    return {static_cast<NodeIndex>(fabric_.nodes.size() + bound_.strangers.size() - 1), port};
  }

  void add(std::size_t row, PortRef a, PortRef b) {
    const auto tier = [&](PortRef end) { return end.node < tiers_.of.size() ? tiers_.of[end.node] : 0; };
    bound_.cables.push_back(std::pair(tier(b), b) < std::pair(tier(a), a) ? topology::Cable{b, a}
                                                                          : topology::Cable{a, b});
    bound_.rows.push_back(row);
  }

  const CablingPlan& plan_;
  const Fabric& fabric_;
  const topology::Tiers& tiers_;
  PlanNames names_;
  std::vector<std::vector<PortNumber>> claims_;                     // by node
  std::map<PortRef, std::pair<std::size_t, NamedEnd>> planned_at_;  // the row, and its other end
  std::map<NamedCable, std::size_t> resume_at_;
  BoundPlan bound_;
};

}  // namespace

BoundPlan bind_plan(const CablingPlan& plan, const Fabric& fabric, const topology::Tiers& tiers) {
  return PlanBinder(plan, fabric, tiers).bind();
}

}  // namespace fabric_inspect::diff
