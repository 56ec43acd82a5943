#include "monitor/live/fec_queue.hpp"

#include <algorithm>
#include <utility>

namespace fabric_inspect::monitor {

void FecQueue::ask(const survey::CounterTarget& target, const mad::DirectedRoute& route) {
  if (ignored_at_.contains(target.node)) return;
  auto& ports = waiting_[target.node];
  if (std::ranges::any_of(ports, [&](const auto& each) { return each.first.port == target.port; })) return;
  ports.emplace_back(target, route);
  if (ports.size() == 1) read_next(target.node);
}

void FecQueue::read_next(NodeId node) {
  const auto& [first, route] = waiting_.at(node).front();
  reader_.read_fec(first, route, [this, target = first](const survey::CounterReader::Result& result) {
    auto& ports = waiting_.at(target.node);
    ports.pop_front();
    if (!result.missing) readings_.push_back({target, result.values, result.at});
    if (result.missing == Cause::no_answer) {
      ignored_at_[target.node] = result.at;
      ports.clear();
    }
    if (!ports.empty()) return read_next(target.node);
    waiting_.erase(target.node);
  });
}

std::vector<FecQueue::Reading> FecQueue::take() {
  const Instant now = reader_.scheduler().clock().now();
  std::erase_if(ignored_at_, [&](const auto& each) { return now - each.second > kPauseAfterRefusal; });
  return std::exchange(readings_, {});
}

}  // namespace fabric_inspect::monitor
