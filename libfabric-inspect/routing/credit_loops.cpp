#include "routing/credit_loops.hpp"

#include <algorithm>
#include <map>

#include "routing/route_sweep.hpp"

namespace fabric_inspect::routing {

namespace {

ServiceLevels::key_type key_of(const Fabric& fabric, const Flow& flow) {
  return {flow.traffic == Traffic::multicast ? Lid{0} : *fabric.port(flow.from).address->lid, flow.lid};
}

std::optional<ServiceLevel> level_of(const Fabric& fabric, const Flow& flow) {
  const auto found = fabric.service_levels.find(key_of(fabric, flow));
  return found == fabric.service_levels.end() ? std::nullopt : std::optional(found->second);
}

/// Null where it is unknown. A link with one lane needs none.
const LaneTable* lane_table(const Fabric& fabric, PortNumber entry, PortRef exit) {
  static constexpr LaneTable kOneLane{};
  if (fabric.port(exit).link->data_lanes == 1) return &kOneLane;
  const Reading<LaneTables>& tables = fabric.node(exit).lane_tables;
  if (!tables) return nullptr;
  const auto found = tables->find({entry, exit.port});
  return found == tables->end() ? nullptr : &found->second;
}

/// Without the SL it is still known where all SLs that pass share one lane.
std::optional<VirtualLane> lane_at(const Fabric& fabric, PortNumber entry, PortRef exit,
                                   std::optional<ServiceLevel> level) {
  const LaneTable* table = lane_table(fabric, entry, exit);
  if (table == nullptr) return std::nullopt;
  if (level) return (*table)[*level];
  const VirtualLane least = std::ranges::min(*table);
  const auto is_alike = [&](VirtualLane lane) { return lane == least || lane == kManagementLane; };
  return std::ranges::all_of(*table, is_alike) ? std::optional(least) : std::nullopt;
}

/// The turns between channels, each of which is a sending port with one lane.
class ChannelGraph {
 public:
  using Channel = std::pair<PortRef, VirtualLane>;

  void add(Channel first, Channel second, const Flow& flow, std::optional<ServiceLevel> level) {
    const Vertex from = vertex_of(first), to = vertex_of(second);
    if (steps_.try_emplace({from, to}, CreditLoop::Step{first.first, flow, first.second, level}).second)
      graph_[from].push_back(to);
  }

  std::vector<CreditLoop::Step> shortest_cycle() const {
    const std::vector<Vertex> cycle = Cycles(graph_).shortest();
    std::vector<CreditLoop::Step> steps;
    steps.reserve(cycle.size());
    for (std::size_t i = 0; i < cycle.size(); ++i)
      steps.push_back(steps_.at({cycle[i], cycle[(i + 1) % cycle.size()]}));
    std::rotate(steps.begin(), std::ranges::min_element(steps, {}, &CreditLoop::Step::exit), steps.end());
    return steps;
  }

 private:
  Vertex vertex_of(Channel channel) {
    const Vertex vertex = vertices_.try_emplace(channel, static_cast<Vertex>(vertices_.size())).first->second;
    graph_.resize(vertices_.size());
    return vertex;
  }

  std::map<Channel, Vertex> vertices_;
  std::map<std::pair<Vertex, Vertex>, CreditLoop::Step> steps_;
  Digraph graph_;
};

Traffic traffic_of(const std::vector<CreditLoop::Step>& steps) {
  return std::ranges::max(steps, {}, [](const CreditLoop::Step& step) { return step.flow.traffic; }).flow.traffic;
}

}  // namespace

LoopSearch::LoopSearch(const Fabric& fabric)
    : fabric_(fabric), turns_(fabric), cycles_(turns_.cycles(Traffic::multicast)) {
  if (cycles_.empty()) return;
  const Cycles of_hosts = turns_.cycles(Traffic::hosts);
  shortest_ = loop_among_ports(of_hosts.empty() ? cycles_ : of_hosts);
}

CreditLoop LoopSearch::loop_among_ports(const Cycles& cycles) const {
  CreditLoop loop;
  const std::vector<Vertex> cycle = cycles.shortest();
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    loop.steps.push_back({.exit = turns_.index().port_at(cycle[i]),
                          .flow = turns_.flow_through(cycle[i], cycle[(i + 1) % cycle.size()])});
  }
  loop.traffic = traffic_of(loop.steps);
  for (Vertex vertex = 0; vertex < turns_.index().size(); ++vertex) {
    if (cycles.contains(vertex) || cycles_.contains(vertex)) loop.ports.push_back(turns_.index().port_at(vertex));
  }
  return loop;
}

std::vector<Flow> LoopSearch::flows_of_shortest() const {
  std::vector<Flow> flows;
  flows.reserve(shortest_.steps.size());
  for (const CreditLoop::Step& step : shortest_.steps) flows.push_back(step.flow);
  return flows;
}

std::vector<Turn> LoopSearch::turns_on_cycles(const Flow& flow) const {
  std::vector<Turn> turns = turns_.turns_of(flow);
  std::erase_if(
      turns, [&](const Turn& turn) { return !cycles_.joins(turns_.index()(turn.first), turns_.index()(turn.second)); });
  return turns;
}

/// Of the flows that make a turn on a cycle: all, or evenly spaced ones where there are too many to ask about.
LoopSearch::Sample LoopSearch::sample() const {
  const std::vector<PortRef> ends = host_ports(fabric_);
  std::vector<std::vector<PortRef>> ends_on(fabric_.nodes.size());
  for (const PortRef end : ends) ends_on[*first_switch(fabric_, end)].push_back(end);
  const auto for_each_start = [&](auto take) {
    sweep_all_routes(fabric_, ends, [&](PortRef to, Lid lid, std::span<const RouteVisit> visits) {
      for (const RouteVisit& start : visits) {
        for (const RouteVisit* at = &start; start.starting > 0 && goes_on_twice(*at, visits); at = &visits[at->next]) {
          if (!cycles_.joins(turns_.index()(at->step.exit), turns_.index()(visits[at->next].step.exit))) continue;
          take(ends_on[start.step.exit.node], to, lid);
          break;
        }
      }
    });
  };
  std::uint64_t total = 0;
  for_each_start([&](std::span<const PortRef> sources, PortRef, Lid) { total += sources.size(); });

  // A file may hold the SL of every path.
  Sample sample{flows_of_shortest(), total <= std::max(kMostPaths, fabric_.service_levels.size())};
  const std::uint64_t wanted = sample.is_all ? total : kMostPaths;
  std::uint64_t passed = 0, taken = 0;
  for_each_start([&](std::span<const PortRef> sources, PortRef to, Lid lid) {
    for (; taken < wanted && taken * total / wanted < passed + sources.size(); ++taken)
      sample.flows.push_back({Traffic::hosts, lid, sources[taken * total / wanted - passed], to});
    passed += sources.size();
  });

  std::size_t groups = 0;
  for (const Lid group : turns_.groups()) {
    const Flow flow{.traffic = Traffic::multicast, .lid = group};
    if (turns_on_cycles(flow).empty()) continue;
    if (++groups > kMostGroups) return {std::move(sample.flows), false};
    sample.flows.push_back(flow);
  }
  return sample;
}

LaneQuestions LoopSearch::questions(Extent extent) const {
  LaneQuestions questions;
  if (!has_cycle()) return questions;
  for (const Flow& flow : extent == Extent::sample ? sample().flows : flows_of_shortest()) {
    for (const Turn& turn : turns_on_cycles(flow)) {
      for (const auto& [exit, entry] :
           {std::pair(turn.first, turn.entry), std::pair(turn.second, fabric_.port(turn.first).peer->port)}) {
        if (lane_table(fabric_, entry, exit) == nullptr) questions.tables.emplace(exit, entry);
        if (!level_of(fabric_, flow) && !lane_at(fabric_, entry, exit, std::nullopt))
          questions.levels.insert(key_of(fabric_, flow));
      }
    }
  }
  return questions;
}

std::optional<CreditLoop> LoopSearch::loop_among_lanes(std::span<const Flow> flows, bool& is_settled) const {
  ChannelGraph channels;
  for (const Traffic traffic : {Traffic::hosts, Traffic::multicast}) {
    for (const Flow& flow : flows) {
      if (flow.traffic != traffic) continue;
      const std::optional<ServiceLevel> level = level_of(fabric_, flow);
      for (const Turn& turn : turns_on_cycles(flow)) {
        const auto first = lane_at(fabric_, turn.entry, turn.first, level);
        const auto second = lane_at(fabric_, fabric_.port(turn.first).peer->port, turn.second, level);
        if (!first || !second) {
          is_settled = false;
        } else if (*first != kManagementLane && *second != kManagementLane) {
          channels.add({turn.first, *first}, {turn.second, *second}, flow, level);
        }
      }
    }
    const std::vector<CreditLoop::Step> steps = channels.shortest_cycle();
    if (!steps.empty()) return CreditLoop{CreditLoop::Proof::certain, traffic_of(steps), steps, shortest_.ports};
  }
  return std::nullopt;
}

LoopVerdict LoopSearch::verdict() {
  if (!has_cycle()) {
    turns_.add_switch_routes();
    const Cycles cycles = turns_.cycles(Traffic::switches);
    return {cycles.empty() ? std::nullopt : std::optional(loop_among_ports(cycles))};
  }
  bool is_settled = true;
  if (auto loop = loop_among_lanes(flows_of_shortest(), is_settled)) return {std::move(loop)};
  if (!is_settled && fabric_.service_levels.empty()) return {shortest_};

  const Sample asked = sample();
  if (auto loop = loop_among_lanes(asked.flows, is_settled)) return {std::move(loop)};
  if (is_settled && asked.is_all) return {.needs_lanes = true};
  CreditLoop possible = shortest_;
  if (is_settled) possible.proof = CreditLoop::Proof::sample_is_free;
  return {std::move(possible)};
}

}  // namespace fabric_inspect::routing
