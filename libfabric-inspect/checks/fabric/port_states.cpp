// Ports that are not simply active: silent, unconfigured or down.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/counter_evidence.hpp"
#include "checks/fabric/lost_switches.hpp"
#include "checks/fabric/reboots.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {
namespace {

std::string last_known_peer(const CheckContext& context, PortRef ref) {
  if (const auto peer = context.last_peer(ref)) return fmt::format(" (last known peer: {})", context.lost.label(*peer));
  const auto likely = context.far_end(ref);
  return likely ? fmt::format(" (likely peer: {})", context.fabric.label(*likely)) : "";
}

/// An uplink that leads nowhere is on no path, yet the hosts that use the switch's other uplinks have lost it.
void relate_to_job(const CheckContext& context, Fault& fault, Severity at_most) {
  if (context.scope.covers(*fault.at) || !context.is_uplink_port(*fault.at)) return;
  fault.concerns = context.uplinks(fault.at->node);
  fault.severity = std::min(fault.severity, at_most);
}

Fault unconfigured(const CheckContext& context, PortRef at, std::string_view what, std::string many) {
  const Port* port = context.fabric.node(at).find_port(at.port);
  return {.severity = Severity::error,
          .at = at,
          .summary = fmt::format("{} {}", context.ends(at), what),
          .evidence = port != nullptr && port->link->state
                          ? fmt::format("the link is up, and the port's state is {}", word(*port->link->state))
                          : "no subnet manager has configured it",
          .remedy = "read the subnet manager's log: it has not swept yet, is refused by an M_Key, or has given up",
          .kind = {.many = std::move(many), .has_one_cause = true}};
}

bool is_unconfigured(const Port& port) {
  return port.link->state == PortState::init || port.link->state == PortState::armed;
}

/// A node that did not tell its address may well have a LID.
bool lacks_lid(const Port& port) { return !port.address->lid && port.address->lmc; }

/// Of the two ends of a lost cable, the one in the lower tier speaks for both.
bool is_second_end(const CheckContext& context, PortRef at) {
  const std::optional<PortRef> other = context.far_end(at);
  return other && context.fabric.node(*other).is_switch() &&
         std::pair(context.tiers.of[other->node], *other) < std::pair(context.tiers.of[at.node], at);
}

/// Beyond its 144 data ports, a Quantum-3's chip has links to the other chips, its router and its manager.
bool is_inner_port(const Node& node, PortNumber port) { return is_quantum3(node.device_id) && port > 144; }

bool leads_to_unknown_lower_switch(const CheckContext& context, PortRef at) {
  return context.tiers.of[at.node] > 1 && !context.far_end(at) && !context.is_uplink_port(at);
}

/// A leaf that is off leaves about as many ports of spines down as the others have uplinks.
void judge_lost_downlinks(const CheckContext& context, Faults& faults) {
  std::vector<Fault*> downlinks;
  std::vector<std::string> spines;
  for (Fault& fault : faults) {
    const bool is_simply_down =
        context.fabric.port(*fault.at).link->physical_state.value_or(PhysicalState::polling) == PhysicalState::polling;
    if (fault.severity == Severity::note || !is_simply_down || context.last_peer(*fault.at) ||
        !leads_to_unknown_lower_switch(context, *fault.at))
      continue;
    downlinks.push_back(&fault);
    spines.push_back(short_label(context.fabric.node(*fault.at)));
  }
  std::size_t fewest_uplinks = SIZE_MAX;
  for (NodeIndex node = 0; node < context.fabric.nodes.size() && !downlinks.empty(); ++node) {
    const std::size_t uplinks = context.tiers.is_leaf(node) ? context.uplinks(node).size() : 0;
    if (uplinks > 0) fewest_uplinks = std::min(fewest_uplinks, uplinks);
  }
  if (downlinks.size() < std::max<std::size_t>(2, fewest_uplinks / 2)) return;
  for (Fault* fault : downlinks) {
    fault->kind = {.many = fmt::format("a switch below {} seems to be gone: {} that led down are down",
                                       list_names(spines), counted(downlinks.size(), "port")),
                   .has_one_cause = true,
                   .is_headline = true};
  }
}

std::optional<Fault> judge_down_port(const CheckContext& context, const RebootCounts& reboots, PortRef at) {
  constexpr std::uint64_t kTellingCount = 10;
  const Port& port = context.fabric.port(at);
  PhysicalState state = port.link->physical_state.value_or(PhysicalState::polling);
  if (state == PhysicalState::polling && context.far_end(at)) {
    state = context.fabric.port(*context.far_end(at)).link->physical_state.value_or(state);
  }
  const bool is_training = state == PhysicalState::training || state == PhysicalState::error_recovery;
  Tally errors = totals(context, at, kCableCounters);
  if (const auto other = context.far_end(at)) errors += totals(context, *other, kCableCounters);
  const std::optional<PortRef> was = context.last_peer(at);
  if (!is_training && !was && errors.empty()) return std::nullopt;

  // A host that is switched off, or often rebooted, leaves link-downs and bursts of symbol errors behind.
  const bool is_telling =
      was || context.faces_a_switch(at) || reboots.unexplained_at_down_port(at, errors) >= kTellingCount;
  const bool is_to_lower_switch = leads_to_unknown_lower_switch(context, at);
  const bool is_disabled = state == PhysicalState::disabled;
  const std::string_view what = is_training ? "stuck in training" : is_disabled ? "disabled" : "down";
  Fault fault{
      .severity = is_training || (is_telling && !is_disabled) ? Severity::warning : Severity::note,
      .at = at,
      .summary = fmt::format("{} is {}{}", context.fabric.label(at), what, last_known_peer(context, at)),
      .evidence = errors.empty() ? fmt::format("its physical state is {}", word(state)) : errors.describe(context),
      .remedy = is_disabled ? "somebody disabled it; enable it with ibportstate once it is repaired"
                : is_inner_port(context.fabric.node(at), at.port)
                    ? "no data cable is at this port: see in the switch's own log that all its chips run"
                : is_to_lower_switch ? "see whether what was cabled below has power; if so, reseat or replace the cable"
                                     : "unless the far end is switched off, reseat or replace the cable",
      .kind = {.many = fmt::format("switch ports {}are {}", is_training ? "" : "that were once up ", what)}};
  relate_to_job(context, fault, Severity::note);
  return fault;
}

/// The fault of every port that led to a lost part, without its place.
Fault loss_of(const CheckContext& context, const LostPart& part) {
  std::string headline = fmt::format("{} {} gone", list_names(part.switches), part.switches.size() == 1 ? "is" : "are");
  if (part.has_adapters()) headline += ", and so is the way to " + part.describe_adapters();
  Fault fault{.severity = part.has_adapters() ? Severity::error : Severity::warning,
              .evidence = part.links == 1 ? "the one link that led there is down"
                                          : fmt::format("all {} links that led there are down", part.links),
              .remedy = part.links == 1 ? "see whether the switch has power, then look at that cable"
                                        : "see whether the switch has power, or is rebooting",
              .kind = {.many = std::move(headline), .has_one_cause = true, .is_headline = true},
              .hosts_cut_off = part.hosts};
  if (!context.scope.is_job() || context.scope.has_chosen_rails()) return fault;
  // A host of the job that has lost one rail is still there by the others.
  const std::set<std::string_view> hosts(part.hosts.begin(), part.hosts.end());
  for (const PortRef end : context.scope.ends()) {
    if (hosts.contains(context.fabric.node(end).host().value_or(""))) fault.concerns.push_back(end);
  }
  return fault;
}

Fault at_down_port(const CheckContext& context, PortRef at, Fault loss) {
  loss.at = at;
  loss.summary = fmt::format("{} is down{}", context.fabric.label(at), last_known_peer(context, at));
  const PhysicalState state = context.fabric.port(at).link->physical_state.value_or(PhysicalState::polling);
  if (state != PhysicalState::polling) loss.evidence += fmt::format("; this port's physical state is {}", word(state));
  if (loss.concerns.empty()) relate_to_job(context, loss, Severity::note);
  return loss;
}

}  // namespace

std::optional<Skipped> unless_port_states_are_known(const CheckContext& context) {
  const auto has_states = [](const Node& node) {
    return std::ranges::any_of(node.ports, [](const Port& port) { return port.link->state.has_value(); });
  };
  if (!holds_only_cabling(context.fabric.source) && std::ranges::any_of(context.fabric.nodes, has_states))
    return std::nullopt;
  return context.skipped(SkipCause::no_port_states, "port states are unknown");
}

Faults check_node_silent(const CheckContext& context) {
  Faults faults;
  for (const Gap& gap : context.fabric.gaps) {
    const bool is_partial = gap.cause == Cause::node_incomplete;
    const bool is_silence = is_partial || gap.cause == Cause::no_answer || gap.cause == Cause::bad_answer;
    if (!gap.at || !is_silence) continue;
    const auto was = context.last_peer(*gap.at);
    const bool is_known_switch = was && context.lost.node(*was).is_switch();
    const bool is_above = !is_partial && context.is_uplink_port(*gap.at);
    const bool is_below = !is_partial && context.tiers.of[gap.at->node] > 1;
    Fault& fault = faults.emplace_back(
        Fault{.severity = is_partial ? Severity::warning : Severity::error,
              .at = gap.at,
              .summary = is_partial ? fmt::format("{}: a node answers only in part", context.ends(*gap.at))
                                    : fmt::format("the node behind {} does not answer{}", context.fabric.label(*gap.at),
                                                  last_known_peer(context, *gap.at)),
              .evidence = gap.detail,
              .remedy = "reset the node if it hangs; if it has an M_Key, give --keys",
              .kind = {.many = is_known_switch ? fmt::format("links lead to {}, which does not answer",
                                                             distinct_label(context.lost.node(*was)))
                               : is_partial    ? "nodes answer only in part"
                               : is_above      ? "uplinks lead to a switch that does not answer"
                               : is_below      ? "links lead down to a switch that does not answer"
                                               : "links lead to a node that does not answer",
                       // One switch stands behind many ports.
                       .has_one_cause = is_known_switch || is_above || is_below}});
    if (const LostPart* part = context.lost_switches.behind(context.fabric.key(*gap.at));
        part != nullptr && part->has_adapters()) {
      fault.evidence += "; it was the way to " + part->describe_adapters();
      fault.hosts_cut_off = part->hosts;
    }
    relate_to_job(context, fault, Severity::warning);
  }
  return faults;
}

Faults check_port_not_active(const CheckContext& context) {
  const Fabric& fabric = context.fabric;
  if (fabric.managers && fabric.masters().empty() && !is_configured(fabric) &&
      context.rules.chooses(Check::subnet_manager)) {
    return {};
  }

  Faults faults;
  std::vector<bool> is_blamed(fabric.nodes.size());
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (!node.is_switch() || node.ports.empty() || !lacks_lid(node.ports.front())) continue;
    is_blamed[index] = true;
    faults.push_back(unconfigured(context, {index, 0}, "has no LID", "switches have no LID"));
  }
  for (const Link cable : context.cables) {
    const bool is_idle = is_unconfigured(fabric.port(cable.a)) || is_unconfigured(fabric.port(cable.b));
    if (is_idle && (is_blamed[cable.a.node] || is_blamed[cable.b.node])) continue;
    if (!fabric.node(cable.b).is_switch() && lacks_lid(fabric.port(cable.b))) {
      faults.push_back(unconfigured(context, cable.b, "is up but has no LID", "adapter ports are up but have no LID"));
    } else if (is_idle) {
      const PortRef at = is_unconfigured(fabric.port(cable.b)) ? cable.b : cable.a;
      faults.push_back(unconfigured(context, at, "is up but not active", "links are up but not active"));
    }
  }
  return faults;
}

Faults check_link_down(const CheckContext& context) {
  const RebootCounts reboots(context);
  std::map<const LostPart*, Fault> losses;
  Faults faults;
  for (NodeIndex index = 0; index < context.fabric.nodes.size(); ++index) {
    if (!context.fabric.nodes[index].is_switch()) continue;
    for (const Port& port : context.fabric.nodes[index].ports) {
      const PortRef at{index, port.number};
      if (port.peer || port.is_unexplored() || is_second_end(context, at)) continue;
      const LostPart* part = context.lost_switches.behind(context.fabric.key(at));
      if (part != nullptr && part->is_cut_off) {
        if (!losses.contains(part)) losses[part] = loss_of(context, *part);
        faults.push_back(at_down_port(context, at, losses[part]));
      } else if (auto fault = judge_down_port(context, reboots, at)) {
        faults.push_back(std::move(*fault));
      }
    }
  }
  judge_lost_downlinks(context, faults);
  return faults;
}

}  // namespace fabric_inspect::checks
