// Cycles in a directed graph.
#pragma once

#include <cstdint>
#include <vector>

namespace fabric_inspect::routing {

using Vertex = std::uint32_t;
/// By vertex: those that its edges lead to.
using Digraph = std::vector<std::vector<Vertex>>;

class Cycles {
 public:
  /// Takes time in proportion to the edges.
  explicit Cycles(Digraph graph);

  bool empty() const { return starts_.empty(); }
  bool contains(Vertex vertex) const { return component_[vertex] != kNone; }
  /// Whether some cycle passes both.
  bool joins(Vertex a, Vertex b) const { return contains(a) && component_[a] == component_[b]; }
  /// Its vertices in order, from the least; none where there is no cycle. In a graph of very many long cycles, the
  /// shortest that a search of bounded length has met.
  std::vector<Vertex> shortest() const;

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  Digraph graph_;
  std::vector<std::uint32_t> component_;  // strongly connected; none for a vertex on no cycle
  std::vector<Vertex> starts_;            // every cycle passes one of them
};

}  // namespace fabric_inspect::routing
