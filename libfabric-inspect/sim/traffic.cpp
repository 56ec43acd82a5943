#include "sim/traffic.hpp"

#include <algorithm>

namespace fabric_inspect::sim {

void Traffic::survey_links() {
  constexpr double left_by_flow_control = 0.97;
  const std::vector<Node>& nodes = subnet_.truth().nodes;
  revision_ = subnet_.revision();
  paths_.clear();
  first_places_.assign(1, 0);
  for (const Node& node : nodes) first_places_.push_back(first_places_.back() + node.ports.back().number);
  loads_.assign(first_places_.back(), {});
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    for (const Port& port : nodes[index].ports) {
      Load& load = loads_[place_of({index, port.number})];
      if (const auto rate = port.link->rate())
        load.capacity = static_cast<float>(left_by_flow_control * data_bytes_per_second(*rate));
      if (port.peer) load.peer = place_of(*port.peer);
    }
  }
}

void Traffic::find_paths(std::span<const Flow> flows) {
  paths_.clear();
  exits_.clear();
  for (const Flow& flow : flows) {
    const auto first = static_cast<std::uint32_t>(exits_.size());
    const auto lid = subnet_.truth().port(flow.to).address->lid;
    for (const PortRef exit : subnet_.routing().path(flow.from, lid.value_or(Lid{0})).value_or(std::vector<PortRef>{}))
      exits_.push_back(place_of(exit));
    paths_.push_back({flow.from, flow.to, first, static_cast<std::uint32_t>(exits_.size())});
  }
}

void Traffic::run(std::span<const Flow> flows) {
  if (revision_ != subnet_.revision()) survey_links();
  const auto is_path_of = [](const Path& path, const Flow& flow) {
    return path.from == flow.from && path.to == flow.to;
  };
  if (!std::equal(paths_.begin(), paths_.end(), flows.begin(), flows.end(), is_path_of)) find_paths(flows);
  const auto exits_of = [&](std::size_t i) {
    return std::span(exits_).subspan(paths_[i].first, paths_[i].end - paths_[i].first);
  };
  const auto wanted_by = [&](const Flow& flow) {
    return static_cast<float>(flow.share) * loads_[place_of(flow.from)].capacity;
  };

  for (Load& load : loads_) load.wanted = load.sent = load.held_back = 0;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    for (const Place exit : exits_of(i)) loads_[exit].wanted += wanted_by(flows[i]);
  }
  for (std::size_t i = 0; i < flows.size(); ++i) {
    const std::span<const Place> path = exits_of(i);
    if (path.empty()) continue;
    const auto room = [&](Place exit) {
      return loads_[exit].capacity / std::max(loads_[exit].wanted, loads_[exit].capacity);
    };
    const auto narrowest = std::ranges::min_element(path, {}, room);
    const float wanted = wanted_by(flows[i]);
    const float sent = wanted * room(*narrowest);
    for (auto exit = path.begin(); exit != path.end(); ++exit) {
      loads_[*exit].sent += sent;
      if (exit < narrowest) loads_[*exit].held_back += wanted - sent;
    }
  }
  set_meters();
}

void Traffic::set_meters() {
  const Instant now = subnet_.clock().now();
  for (NodeIndex node = 0; node + 1 < first_places_.size(); ++node) {
    for (Place place = first_places_[node]; place < first_places_[node + 1]; ++place) {
      const Load& out = loads_[place];
      PortCounters& counters = subnet_.counters({node, static_cast<PortNumber>(place - first_places_[node] + 1)});
      counters.set_rate(Counter::tx_data, out.sent / kBytesPerDataUnit, now);
      counters.set_rate(Counter::rx_data, out.peer != kNoPeer ? loads_[out.peer].sent / kBytesPerDataUnit : 0, now);
      if (out.held_back == 0 && !counters.was_set(Counter::xmit_wait)) continue;
      counters.set_rate(Counter::xmit_wait, std::clamp(out.capacity - out.sent, 0.0F, out.held_back) / (kTick + 1),
                        now);
    }
  }
}

}  // namespace fabric_inspect::sim
