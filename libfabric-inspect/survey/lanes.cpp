#include "survey/lanes.hpp"

#include <map>

#include "mad/routing_attributes.hpp"
#include "routing/adaptive.hpp"
#include "routing/credit_loops.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::survey {

namespace {

void read_lane_tables(mad::Scheduler& scheduler, Fabric& fabric, const routing::LaneQuestions& questions) {
  const DirectedRoutes routes(fabric);
  std::map<NodeIndex, std::pair<LaneTables, std::optional<Cause>>> read;
  for (const auto& [exit, entry] : questions.tables) {
    const Node& node = fabric.node(exit);
    const std::optional<mad::DirectedRoute> route = routes.to(exit.node);
    if (!route || node.lane_tables.missing()) continue;
    const auto on_answer = [&into = read[exit.node], ports = std::pair(entry, exit.port)](const mad::Answer& answer) {
      if (!answer) return void(into.second = answer.cause());
      into.first[ports] = mad::decode_lane_table(answer.data);
    };
    scheduler.ask(node.id, {mad::kLaneTable, mad::lane_table_modifier(entry, exit.port), *route}, on_answer);
  }
  scheduler.run_until_idle();
  for (auto& [index, result] : read) {
    Reading<LaneTables>& tables = fabric.nodes[index].lane_tables;
    result.first.merge(tables.value_or({}));
    tables = {std::move(result.first), result.second};
  }
}

std::optional<Lid> manager_lid(const Fabric& fabric) {
  if (!fabric.origin) return std::nullopt;
  const Node& node = fabric.node(*fabric.origin);
  return (node.is_switch() ? node.ports.front() : fabric.port(*fabric.origin)).address->sm_lid;
}

/// False where the subnet administrator answered none.
bool read_levels(mad::Scheduler& scheduler, Fabric& fabric, const routing::LaneQuestions& questions) {
  const std::optional<Lid> manager = manager_lid(fabric);
  if (!manager) return false;
  bool has_answered = questions.levels.empty();
  for (const auto& lids : questions.levels) {
    const mad::LevelQuery query{lids.first, lids.second};
    scheduler.ask(NodeId{}, mad::level_request(query, *manager), [&, lids, query](const mad::Answer& answer) {
      const std::optional<ServiceLevel> level = answer ? mad::decode_level(query, answer.data) : std::nullopt;
      if (level) fabric.service_levels[lids] = *level;
      has_answered = has_answered || level;
    });
  }
  scheduler.run_until_idle();
  return has_answered;
}

}  // namespace

void survey_lanes(mad::Scheduler& scheduler, Fabric& fabric) {
  using enum routing::LoopSearch::Extent;
  if (routing::adaptivity_of(fabric) == routing::Adaptivity::private_tables) return;
  routing::LoopSearch search(fabric);
  if (!search.has_cycle()) return;
  // Most loops are on one lane, and the few routes of the shortest cycle prove it.
  for (const auto extent : {shortest_cycle, sample}) {
    const std::optional<routing::CreditLoop> loop = search.verdict().loop;
    if (!loop || loop->proof == routing::CreditLoop::Proof::certain) return;
    read_lane_tables(scheduler, fabric, search.questions(extent));
    if (!read_levels(scheduler, fabric, search.questions(extent))) return;
  }
}

}  // namespace fabric_inspect::survey
