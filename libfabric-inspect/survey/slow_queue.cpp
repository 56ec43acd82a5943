#include "survey/slow_queue.hpp"

#include <algorithm>

namespace fabric_inspect::survey {

SlowQueue::SlowQueue(CounterReader& counters, RouteFinder route_to, Handler handler)
    : registers_(counters.scheduler()), route_to_(std::move(route_to)), handler_(std::move(handler)) {
  for (const ReadingKind kind : values_of<ReadingKind>())
    readers_[static_cast<std::size_t>(kind)] = make_slow_reader(kind, counters, registers_);
}

void SlowQueue::use(const Fabric& fabric) {
  fabric_ = &fabric;
  shared_lids_.emplace(fabric);
  registers_.use(fabric);
}

void SlowQueue::renew_routes() {
  for (auto& [node, requests] : waiting_) {
    for (Request& request : requests) {
      const auto place = request.target.route ? fabric_->find_port({node, request.target.port}) : std::nullopt;
      if (const auto route = place ? route_to_(*place) : std::nullopt) request.target.route = route;
    }
  }
}

bool SlowQueue::is_reading_registers() const {
  return std::ranges::any_of(waiting_, [&](const auto& each) {
    return info(each.second.front().kind).option == kPhysicalOption && registers_.announces_registers(each.first);
  });
}

std::vector<SlowQueue::Answer> SlowQueue::retractions(NodeId node) const {
  std::vector<Answer> answers;
  for (const PortNumber port : registers_.misnumbered_ports(node)) {
    const SlowResult result{
        .gauges =
            Unknown{Cause::inconsistent, "discarded: the registers give the serial numbers of cables in other ports"}};
    for (const ReadingKind kind : {ReadingKind::module, ReadingKind::physical})
      answers.push_back({kind, {node, port}, std::nullopt, result});
  }
  return answers;
}

std::size_t SlowQueue::ask(ReadingKind kind, std::span<const PortRef> places) {
  std::size_t count = 0;
  for (const PortRef place : places) {
    if (!reader(kind).applies(*fabric_, place)) continue;
    ++count;
    const PortKey key = fabric_->key(place);
    auto target = target_of(reader(kind), place);
    if (auto* obstacle = std::get_if<Unknown>(&target)) {
      handler_({kind, key, std::nullopt, reader(kind).without_value(std::move(*obstacle))});
      continue;
    }
    std::list<Request>& requests = waiting_[key.node];
    requests.push_back({kind, std::get<SlowTarget>(target)});
    if (requests.size() == 1) read_next(key.node);
  }
  return count;
}

/// An answer does not say who gave it, so a LID that two nodes have is never asked.
std::variant<SlowTarget, Unknown> SlowQueue::target_of(const SlowReader& reader, PortRef place) {
  const Node& node = fabric_->node(place);
  if (auto obstacle = reader.obstacle(node)) return std::move(*obstacle);
  const auto address = place.port == 0 ? target_of_node(node) : counter_target(*fabric_, place);
  if (!address || shared_lids_->contains(address->lid)) {
    return Unknown{shared_lids_->concerns(node) ? Cause::duplicate_lid : Cause::no_lid};
  }
  SlowTarget target{*address};
  if (!reader.needs_route(node)) return target;
  target.route = route_to_(place);
  if (!target.route) return Unknown{Cause::hop_limit};
  return target;
}

std::optional<CounterTarget> SlowQueue::target_of_node(const Node& node) const {
  // Active ports first: a port keeps its LID while no subnet manager routes to it.
  for (const bool is_active : {true, false}) {
    for (const Port& port : node.ports) {
      const auto lid = port.address->lid;
      if (!lid || shared_lids_->contains(*lid) || (port.link->state == PortState::active) != is_active) continue;
      return CounterTarget{node.id, 0, *lid, port.address->port_guid};
    }
  }
  return std::nullopt;
}

void SlowQueue::read_next(NodeId node) {
  const Request& next = waiting_.at(node).front();
  reader(next.kind).read(next.target, [this, node](SlowResult result) { finish(node, std::move(result)); });
}

void SlowQueue::finish(NodeId node, SlowResult result) {
  std::list<Request>& requests = waiting_.at(node);
  const Request done = requests.front();
  requests.pop_front();
  const auto answer = [&](const Request& request, SlowResult given) {
    handler_({request.kind, {node, request.target.port}, request.target.lid, std::move(given)});
  };
  if (result.holds_for_device) {
    SlowResult same = reader(done.kind).without_value(result.gauges.missing() ? result.gauges.why_missing()
                                                                              : Unknown{*result.missing()});
    same.holds_for_device = true;
    requests.remove_if([&](const Request& other) {
      if (other.kind == done.kind) answer(other, same);
      return other.kind == done.kind;
    });
  }
  answer(done, std::move(result));
  if (!requests.empty()) return read_next(node);
  waiting_.erase(node);
}

}  // namespace fabric_inspect::survey
