#include "diff/recabling.hpp"

#include <algorithm>
#include <map>

namespace fabric_inspect::diff {
namespace {

topology::Cable held_at(topology::Cable cable, PortRef end) {
  return cable.lower == end ? cable : topology::Cable{cable.upper, cable.lower};
}

/// The cables of one side that are not yet explained.
class LooseCables {
 public:
  explicit LooseCables(const std::vector<topology::Cable>& cables) : cables_(cables), taken_(cables.size()) {
    for (std::size_t i = 0; i < cables.size(); ++i) {
      for (const PortRef end : {cables[i].lower, cables[i].upper}) {
        if (end.node >= by_port_.size()) by_port_.resize(end.node + 1);
        by_port_[end.node].emplace_back(end.port, i);
      }
    }
  }

  std::optional<std::size_t> at(PortRef end) const {
    if (end.node >= by_port_.size()) return std::nullopt;
    for (const auto& [port, cable] : by_port_[end.node]) {
      if (port == end.port && !taken_[cable]) return cable;
    }
    return std::nullopt;
  }

  PortRef far_end(std::size_t cable, PortRef near) const { return held_at(cables_[cable], near).upper; }
  const topology::Cable& operator[](std::size_t cable) const { return cables_[cable]; }
  bool is_loose(std::size_t cable) const { return !taken_[cable]; }
  void take(std::size_t cable) { taken_[cable] = true; }

  std::vector<std::size_t> rest() const {
    std::vector<std::size_t> loose;
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      if (!taken_[i]) loose.push_back(i);
    }
    return loose;
  }

 private:
  const std::vector<topology::Cable>& cables_;
  std::vector<bool> taken_;
  std::vector<std::vector<std::pair<PortNumber, std::size_t>>> by_port_;
};

class RecablingFinder {
 public:
  RecablingFinder(const std::vector<topology::Cable>& before, const std::vector<topology::Cable>& after)
      : before_(before), after_(after) {}

  Recabling find(const std::function<bool(NodeIndex)>& is_on_both_sides) {
    for (const std::size_t from : before_.rest()) find_kept(from);
    for (const std::size_t from : before_.rest()) find_swap(from);
    for (const std::size_t from : before_.rest()) {
      const PortRef end = before_[from].lower;
      const auto to = after_.at(end);
      if (to && after_[*to].lower == end) result_.moved.push_back(pair_up(from, *to, end));
    }
    for (const std::size_t from : before_.rest()) {
      for (const PortRef end : {before_[from].lower, before_[from].upper}) {
        const auto to = before_.is_loose(from) ? after_.at(end) : std::nullopt;
        if (to && is_on_both_sides(before_.far_end(from, end).node) &&
            is_on_both_sides(after_.far_end(*to, end).node)) {
          result_.moved.push_back(pair_up(from, *to, end));
        }
      }
    }
    find_moves_at_both_ends();
    result_.removed = before_.rest();
    result_.added = after_.rest();
    return std::move(result_);
  }

 private:
  CableFate pair_up(std::size_t from, std::size_t to, PortRef stayed) {
    before_.take(from);
    after_.take(to);
    return {from, to, held_at(before_[from], stayed), held_at(after_[to], stayed)};
  }

  void find_kept(std::size_t from) {
    const auto [lower, upper] = before_[from];
    const auto to = after_.at(lower);
    if (to && after_.far_end(*to, lower) == upper) result_.kept.push_back(pair_up(from, *to, lower));
  }

  /// a-b and c-d have become a-d and c-b.
  void find_swap(std::size_t from) {
    const auto [a, b] = before_[from];
    const auto a_to_d = after_.at(a);
    const auto c_to_b = after_.at(b);
    if (!before_.is_loose(from) || !a_to_d || !c_to_b) return;
    const PortRef c = after_.far_end(*c_to_b, b);
    const auto other = before_.at(c);
    if (!other || before_.far_end(*other, c) != after_.far_end(*a_to_d, a)) return;
    result_.swapped.emplace_back(pair_up(from, *a_to_d, a), pair_up(*other, *c_to_b, c));
  }

  void find_moves_at_both_ends() {
    const auto nodes_of = [](topology::Cable cable) -> std::pair<NodeIndex, NodeIndex> {
      return std::minmax(cable.lower.node, cable.upper.node);
    };
    std::multimap<std::pair<NodeIndex, NodeIndex>, std::size_t> added;
    for (const std::size_t to : after_.rest()) added.emplace(nodes_of(after_[to]), to);
    for (const std::size_t from : before_.rest()) {
      const auto found = added.lower_bound(nodes_of(before_[from]));
      if (found == added.end() || found->first != nodes_of(before_[from])) continue;
      const topology::Cable now = after_[found->second];
      CableFate fate = pair_up(from, found->second, before_[from].lower);
      fate.after = held_at(now, now.lower.node == fate.before.lower.node ? now.lower : now.upper);
      result_.moved.push_back(fate);
      added.erase(found);
    }
  }

  LooseCables before_;
  LooseCables after_;
  Recabling result_;
};

}  // namespace

Recabling explain_recabling(const std::vector<topology::Cable>& before, const std::vector<topology::Cable>& after,
                            const std::function<bool(NodeIndex)>& is_on_both_sides) {
  return RecablingFinder(before, after).find(is_on_both_sides);
}

}  // namespace fabric_inspect::diff
