#include "routing/cycles.hpp"

#include <algorithm>

namespace fabric_inspect::routing {

namespace {

/// The vertices in the order in which a depth-first search leaves them.
std::vector<Vertex> finishing_order(const Digraph& graph) {
  std::vector<Vertex> order;
  std::vector<bool> is_seen(graph.size());
  std::vector<std::pair<Vertex, std::size_t>> stack;
  for (Vertex root = 0; root < graph.size(); ++root) {
    if (!is_seen[root]) stack.emplace_back(root, 0);
    is_seen[root] = true;
    while (!stack.empty()) {
      auto& [vertex, edge] = stack.back();
      if (edge == graph[vertex].size()) {
        order.push_back(vertex);
        stack.pop_back();
      } else if (const Vertex next = graph[vertex][edge++]; !is_seen[next]) {
        is_seen[next] = true;
        stack.emplace_back(next, 0);
      }
    }
  }
  return order;
}

}  // namespace

// Kosaraju's algorithm.
Cycles::Cycles(Digraph graph) : graph_(std::move(graph)), component_(graph_.size(), kNone) {
  std::vector<Vertex> order = finishing_order(graph_);
  std::vector<bool> is_finished(graph_.size()), is_start(graph_.size());
  for (const Vertex vertex : order) {
    for (const Vertex next : graph_[vertex]) {
      if (is_finished[next] || is_start[next]) continue;
      is_start[next] = true;
      starts_.push_back(next);
    }
    is_finished[vertex] = true;
  }
  if (starts_.empty()) return;

  Digraph reversed(graph_.size());
  for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
    for (const Vertex next : graph_[vertex]) reversed[next].push_back(vertex);
  }
  std::vector<bool> is_placed(graph_.size());
  std::ranges::reverse(order);
  for (const Vertex root : order) {
    if (is_placed[root]) continue;
    is_placed[root] = true;
    std::vector<Vertex> members{root};
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (const Vertex before : reversed[members[i]]) {
        if (!is_placed[before]) members.push_back(before);
        is_placed[before] = true;
      }
    }
    if (members.size() == 1 && !is_start[root]) continue;
    for (const Vertex member : members) component_[member] = root;
  }
}

std::vector<Vertex> Cycles::shortest() const {
  std::size_t steps_left = 4'000'000;
  for (const std::vector<Vertex>& edges : graph_) steps_left += 8 * edges.size();

  std::vector<Vertex> best;
  std::vector<Vertex> parent(graph_.size(), kNone);
  std::vector<std::size_t> length(graph_.size());
  std::vector<bool> is_searched(graph_.size());
  for (std::size_t i = 0; i < starts_.size() && steps_left > 0; ++i) {
    const Vertex start = starts_[i];
    std::vector<Vertex> reached{start};
    length[start] = 1;
    for (std::size_t next = 0; next < reached.size() && (best.empty() || length[reached[next]] < best.size()); ++next) {
      const Vertex here = reached[next];
      steps_left -= std::min(steps_left, graph_[here].size());
      for (const Vertex onward : graph_[here]) {
        if (onward == start) {
          best = {here};
          while (best.back() != start) best.push_back(parent[best.back()]);
        } else if (parent[onward] == kNone && !is_searched[onward] && joins(start, onward)) {
          parent[onward] = here;
          length[onward] = length[here] + 1;
          reached.push_back(onward);
        }
      }
    }
    for (const Vertex vertex : reached) parent[vertex] = kNone;
    is_searched[start] = true;
  }
  std::ranges::reverse(best);
  std::rotate(best.begin(), std::ranges::min_element(best), best.end());
  return best;
}

}  // namespace fabric_inspect::routing
