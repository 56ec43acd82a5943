#include "survey/adaptive_routing.hpp"

#include <algorithm>
#include <map>

#include "mad/general_info.hpp"
#include "mad/routing_attributes.hpp"
#include "model/devices.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::survey {

namespace {

using namespace mad::adaptive_routing;

void ask_state(mad::Scheduler& scheduler, Node& node, const mad::DirectedRoute& route, std::uint32_t capabilities) {
  const auto ask = [&](mad::Attribute attribute, auto decode) {
    scheduler.ask(
        node.id, {attribute, 0, route},
        [&node, decode](const mad::Answer& answer) {
          if (!answer) node.adaptive_routing = answer.cause();
          if (node.adaptive_routing) decode(answer.data, node.adaptive_routing.edit());
        },
        mad::Expect::maybe);
  };
  if ((capabilities & kKnowsAdaptiveRouting) != 0) ask(mad::kAdaptiveRoutingInfo, &mad::decode_adaptive_routing);
  if ((capabilities & kKnowsPrivateTables) == 0) return;
  ask(mad::kPrivateTableInfo,
      [](mad::Bytes data, AdaptiveRouting& into) { into.has_private_tables = mad::get(data, kPrivateMode) != 0; });
}

void ask_capabilities(mad::Scheduler& scheduler, Node& node, const std::optional<mad::DirectedRoute>& route) {
  if (!route) return void(node.adaptive_routing = Cause::hop_limit);
  const auto on_mask = [&scheduler, &node, route](const mad::Answer& answer) {
    if (answer) return ask_state(scheduler, node, *route, mad::get<std::uint32_t>(answer.data, kCapabilities));
    if (answer.outcome != mad::Outcome::refused) node.adaptive_routing = answer.cause();
  };
  scheduler.ask(node.id, {mad::kMellanoxGeneralInfo, mad::kSmpCapabilityBlock, *route}, on_mask, mad::Expect::maybe);
}

}  // namespace

void survey_adaptive_routing(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes) {
  std::map<std::uint16_t, std::vector<NodeIndex>> by_model;
  for (const NodeIndex index : nodes) {
    Node& node = fabric.nodes[index];
    if (!node.is_switch()) continue;
    node.adaptive_routing = AdaptiveRouting{};
    if (is_mellanox_silicon(node.vendor_id.value_or(0), node.device_id.value_or(0)))
      by_model[*node.device_id].push_back(index);
  }

  // A model may ignore the question, so a few of each are asked first.
  constexpr std::size_t on_trial = 4;
  const DirectedRoutes routes(fabric);
  for (const auto& [model, switches] : by_model) {
    for (std::size_t i = 0; i < std::min(switches.size(), on_trial); ++i)
      ask_capabilities(scheduler, fabric.nodes[switches[i]], routes.to(switches[i]));
  }
  scheduler.run_until_idle();
  const auto was_silent = [&](NodeIndex index) {
    return fabric.nodes[index].adaptive_routing.missing() == Cause::no_answer;
  };
  for (const auto& [model, switches] : by_model) {
    for (std::size_t i = on_trial; i < switches.size(); ++i) {
      if (std::all_of(switches.begin(), switches.begin() + on_trial, was_silent)) {
        fabric.nodes[switches[i]].adaptive_routing = Cause::class_ignored;
      } else {
        ask_capabilities(scheduler, fabric.nodes[switches[i]], routes.to(switches[i]));
      }
    }
  }
  scheduler.run_until_idle();
}

}  // namespace fabric_inspect::survey
