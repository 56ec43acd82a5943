// How much of the routing the checks can judge.
#include <algorithm>

#include "checks/fabric/routing/routing_checks.hpp"
#include "model/naming.hpp"
#include "routing/adaptive.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::checks {

namespace {

Skipped only_for_the_job() { return {SkipCause::part_of_fabric, "only the routes between the hosts are judged"}; }

bool holds_every_route(const Fabric& fabric) {
  const std::vector<std::uint16_t> blocks = routing::blocks_in_use(fabric, routing::host_ports(fabric));
  return std::ranges::all_of(fabric.nodes, [&](const Node& node) {
    const auto is_known = [&](std::size_t block) {
      return block >= node.routes->block_count() || node.routes->block(block);
    };
    return !node.is_switch() || (node.routes && std::ranges::all_of(blocks, is_known));
  });
}

}  // namespace

std::optional<Skipped> unless_tables_are_in_use(const CheckContext& context) {
  if (routing::adaptivity_of(context.fabric) != routing::Adaptivity::private_tables) return std::nullopt;
  return Skipped{SkipCause::private_tables, "switches use private forwarding tables, which are not read"};
}

std::optional<Skipped> unless_all_routes_count(const CheckContext& context) {
  if (!context.held.has(ReadingKind::routes)) return std::nullopt;
  if (context.is_excerpt) return Skipped{SkipCause::part_of_fabric, std::string(kOnlyAPart)};
  return context.scope.is_job() ? only_for_the_job() : unless_tables_are_in_use(context);
}

std::optional<Skipped> unless_all_groups_count(const CheckContext& context) {
  const bool was_spared =
      context.scope.is_job() && context.held.has(ReadingKind::routes) && !context.held.has(ReadingKind::multicast);
  return was_spared ? std::optional(only_for_the_job()) : std::nullopt;
}

std::optional<Skipped> routes_left_out(const CheckContext& context) {
  if (routing::adaptivity_of(context.fabric) == routing::Adaptivity::on)
    return Skipped{SkipCause::adaptive_routing, "adaptive routing is on, so the verdict covers only the static routes"};
  if (context.scope.is_job() && !holds_every_route(context.fabric)) return only_for_the_job();
  return std::nullopt;
}

std::optional<Skipped> groups_left_out(const CheckContext& context) {
  std::vector<std::string> unread;
  for (const Node& node : context.fabric.nodes) {
    if (node.is_switch() && !node.multicast) unread.push_back(distinct_label(node));
  }
  if (unread.empty()) return std::nullopt;
  return Skipped{SkipCause::not_read, "the verdict leaves out the multicast tables of " + list_names(unread)};
}

std::optional<Skipped> routes_or_groups_left_out(const CheckContext& context) {
  if (auto routes = routes_left_out(context)) return routes;
  if (context.held.has(ReadingKind::multicast)) return groups_left_out(context);
  return Skipped{SkipCause::not_read, "there are no multicast tables, so the verdict covers only unicast"};
}

}  // namespace fabric_inspect::checks
