// A breadth-first search from 64 ends at once, one to a bit, and then the same way back.
#include "topology/shortest_paths.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

namespace fabric_inspect::topology {
namespace {

using Searches = std::uint64_t;
constexpr std::size_t kSeveralHosts = std::numeric_limits<std::size_t>::max();
constexpr std::size_t kNoHost = kSeveralHosts - 1;

class PathMarker {
 public:
  PathMarker(const SwitchGraph& graph, const std::vector<PathEnd>& ends)
      : graph_(graph), host_at_(graph.size(), kNoHost), used_(graph.size()), scratch_(graph.size()) {
    for (const PathEnd& end : ends) {
      std::size_t& host = host_at_[end.at];
      host = host == kNoHost || host == end.host ? end.host : kSeveralHosts;
    }
    for (NodeIndex node = 0; node < graph.size(); ++node) used_[node].resize(graph[node].size());
  }

  void mark_from(std::span<const PathEnd> starts) {
    std::vector<Front> fronts = spread(starts);
    // Each front is cut down to the searches that end in it, or go on to an end.
    for (std::size_t hops = fronts.size() - 1; hops-- > 0;) {
      for (const auto& [node, searches] : fronts[hops + 1]) scratch_[node] = searches;
      for (auto& [node, searches] : fronts[hops]) {
        Searches needed = ending_at(node, searches, starts);
        for (std::size_t i = 0; i < graph_[node].size(); ++i) {
          const Searches onward = searches & scratch_[graph_[node][i]];
          used_[node][i] |= onward;
          needed |= onward;
        }
        searches = needed;
      }
      for (const auto& [node, searches] : fronts[hops + 1]) scratch_[node] = 0;
    }
  }

  /// Every path is also searched from its other end, so each hop is marked both ways.
  SwitchGraph marked() const {
    SwitchGraph part(graph_.size());
    for (NodeIndex node = 0; node < graph_.size(); ++node) {
      for (std::size_t i = 0; i < graph_[node].size(); ++i) {
        if (used_[node][i] != 0) part[node].push_back(graph_[node][i]);
      }
    }
    return part;
  }

 private:
  /// The switches that some searches reach after the same number of hops.
  using Front = std::vector<std::pair<NodeIndex, Searches>>;

  /// The last front is empty.
  std::vector<Front> spread(std::span<const PathEnd> starts) {
    std::vector<Searches> seen(graph_.size());
    std::vector<Front> fronts(1);
    for (std::size_t i = 0; i < starts.size(); ++i) {
      fronts[0].emplace_back(starts[i].at, seen[starts[i].at] = Searches{1} << i);
    }
    while (!fronts.back().empty()) {
      Front next;
      for (const auto& [node, searches] : fronts.back()) {
        for (const NodeIndex neighbour : graph_[node]) {
          const Searches arriving = searches & ~seen[neighbour];
          if (arriving != 0 && scratch_[neighbour] == 0) next.emplace_back(neighbour, 0);
          scratch_[neighbour] |= arriving;
          seen[neighbour] |= arriving;
        }
      }
      for (auto& [node, searches] : next) searches = std::exchange(scratch_[node], 0);
      fronts.push_back(std::move(next));
    }
    return fronts;
  }

  Searches ending_at(NodeIndex node, Searches searches, std::span<const PathEnd> starts) const {
    if (host_at_[node] == kNoHost) return 0;
    for (std::size_t i = 0; i < starts.size() && host_at_[node] != kSeveralHosts; ++i) {
      if (host_at_[starts[i].at] == host_at_[node]) searches &= ~(Searches{1} << i);
    }
    return searches;
  }

  const SwitchGraph& graph_;
  std::vector<std::size_t> host_at_;
  std::vector<std::vector<Searches>> used_;  // beside the graph
  std::vector<Searches> scratch_;            // all zero between steps
};

}  // namespace

SwitchGraph shortest_paths(const SwitchGraph& graph, std::vector<PathEnd> ends) {
  PathMarker marker(graph, ends);
  std::ranges::sort(ends);
  ends.erase(std::ranges::unique(ends, {}, &PathEnd::at).begin(), ends.end());
  constexpr std::size_t at_once = std::numeric_limits<Searches>::digits;
  for (std::size_t first = 0; first < ends.size(); first += at_once) {
    marker.mark_from(std::span(ends).subspan(first, std::min(at_once, ends.size() - first)));
  }
  return marker.marked();
}

}  // namespace fabric_inspect::topology
