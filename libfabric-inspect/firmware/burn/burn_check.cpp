#include "firmware/burn/burn_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "firmware/groups.hpp"

namespace fabric_inspect::firmware {
namespace {

std::optional<Shortfall> check_planned_device(const PlannedDevice& device, const Fabric& fabric) {
  const std::string planned = to_string(*device.image_version);
  const auto shortfall = [&](ShortfallKind kind, std::optional<std::string> found, std::string_view problem) {
    return Shortfall{.kind = kind,
                     .node = device.id,
                     .expected = kind == ShortfallKind::other_psid ? device.psid : planned,
                     .found = std::move(found),
                     .summary = fmt::format("{} ({}) {}", device.name, to_string(device.id), problem)};
  };
  const auto index = fabric.find(device.id);
  if (!index) return shortfall(ShortfallKind::device_missing, {}, "is not on the fabric");
  const auto& firmware = fabric.nodes[*index].firmware;
  if (!firmware) {
    return shortfall(ShortfallKind::version_unknown, {},
                     "runs an unknown version: " + why_no_firmware(fabric.nodes[*index]).detail);
  }
  if (firmware->psid != device.psid) {
    return shortfall(ShortfallKind::other_psid, firmware->psid,
                     fmt::format("has PSID {}, not {}", firmware->psid, device.psid.value_or("none")));
  }
  const std::string running = to_string(firmware->version);
  if (firmware->version == device.image_version) return std::nullopt;
  if (firmware->version != device.version) {
    return shortfall(ShortfallKind::other_version, running, fmt::format("runs {}, not {}", running, planned));
  }
  return shortfall(
      ShortfallKind::old_version, running,
      fmt::format("still runs {}, not {}; if it was burnt, it may only be awaiting a reboot", running, planned));
}

class PlannedLinkCheck {
 public:
  PlannedLinkCheck(const BurnPlan& plan, const PlannedLink& link, const Fabric& fabric)
      : plan_(plan), link_(link), fabric_(fabric), a_(locate(link.a)), b_(locate(link.b)) {}

  std::optional<Shortfall> check() const {
    if (a_ && b_ && fabric_.port(*a_).peer == b_) return check_rate_and_state();
    for (const auto& end : {a_, b_}) {
      if (!end || !fabric_.port(*end).peer) continue;
      const std::string peer = fabric_.label(*fabric_.port(*end).peer);
      return shortfall(ShortfallKind::link_moved, peer,
                       fmt::format("has moved: {} leads to {}", fabric_.label(*end), peer));
    }
    const auto may_be_up = [&](const std::optional<PortRef>& end) {
      return !end || fabric_.port(*end).is_unexplored();
    };
    if (!may_be_up(a_) || !may_be_up(b_)) return shortfall(ShortfallKind::link_down, {}, "is down");
    if (a_ || b_ || !fabric_.gaps.empty()) return shortfall(ShortfallKind::link_unknown, {}, "could not be seen");
    return shortfall(ShortfallKind::link_down, {}, "is gone, with both its ends");
  }

 private:
  std::optional<PortRef> locate(PlannedLink::End end) const {
    const auto node = fabric_.find(end.node);
    if (!node || fabric_.nodes[*node].find_port(end.port) == nullptr) return std::nullopt;
    return PortRef{*node, end.port};
  }

  std::optional<Shortfall> check_rate_and_state() const {
    const auto rate = fabric_.rate(*a_);
    if (link_.rate && !rate) return shortfall(ShortfallKind::link_unknown, {}, "is up, at an unknown rate");
    for (const PortRef end : {*a_, *b_}) {
      const auto state = fabric_.port(end).link->state;
      if (link_.was_active && state && state != PortState::active) {
        return shortfall(ShortfallKind::link_inactive, std::string(word(*state)),
                         "is up, but no subnet manager has made it active");
      }
    }
    if (link_.rate && (rate->width < link_.rate->width || rate->speed < link_.rate->speed)) {
      return shortfall(ShortfallKind::link_degraded, to_string(*rate),
                       fmt::format("runs at {}, and ran at {}", to_string(*rate), to_string(*link_.rate)));
    }
    return std::nullopt;
  }

  std::string label(PlannedLink::End end) const {
    if (const auto node = fabric_.find(end.node)) return fabric_.label({*node, end.port});
    const PlannedDevice* planned = plan_.find(end.node);
    return fmt::format("{} port {}", planned != nullptr ? planned->name : to_string(end.node), end.port);
  }

  Shortfall shortfall(ShortfallKind kind, std::optional<std::string> found, std::string_view problem) const {
    return {.kind = kind,
            .node = link_.a.node,
            .port = link_.a.port,
            .expected = link_.rate ? std::optional(to_string(*link_.rate)) : std::nullopt,
            .found = std::move(found),
            .summary = fmt::format("the link from {} to {} {}", label(link_.a), label(link_.b), problem)};
  }

  const BurnPlan& plan_;
  const PlannedLink& link_;
  const Fabric& fabric_;
  std::optional<PortRef> a_, b_;
};

/// The wave's switches that have been reset already, or may have been.
std::vector<NodeId> switches_under_way(const BurnPlan& plan, std::size_t wave, const Fabric& fabric) {
  std::vector<NodeId> switches = devices_to_check(plan, wave);
  std::erase_if(switches, [&](NodeId id) {
    const auto node = fabric.find(id);
    return node && check_planned_device(*plan.find(id), fabric).has_value();
  });
  return switches;
}

bool touches(const PlannedLink& link, const std::vector<NodeId>& sorted) {
  return std::ranges::binary_search(sorted, link.a.node) || std::ranges::binary_search(sorted, link.b.node);
}

/// The wave's switches, and those of the hosts that it strands.
std::set<NodeIndex> switches_out_of_service(const Wave& wave, const Fabric& fabric) {
  std::set<NodeIndex> switches;
  for (const NodeId id : wave.switches) {
    if (const auto node = fabric.find(id)) switches.insert(*node);
  }
  const std::set<std::string_view> stranded(wave.stranded.begin(), wave.stranded.end());
  for (const Node& node : fabric.nodes) {
    if (!stranded.contains(node.host().value_or(""))) continue;
    for (const Port& port : node.ports) {
      if (port.peer) switches.insert(port.peer->node);
    }
  }
  return switches;
}

/// A host that was off when the plan was made, or has been cabled anew, is in no drain list.
void find_unplanned_dependants(const BurnPlan& plan, const Wave& wave, const Fabric& fabric, BurnCheck& check) {
  std::set<std::pair<NodeId, NodeId>> neighbours;
  std::set<NodeId> known;
  for (const PlannedLink& link : plan.links) {
    neighbours.insert(std::minmax(link.a.node, link.b.node));
    known.insert({link.a.node, link.b.node});
  }
  const std::set<std::string_view> drained(wave.hosts.begin(), wave.hosts.end());
  for (const NodeIndex index : switches_out_of_service(wave, fabric)) {
    const Node& node = fabric.nodes[index];
    for (const Port& port : node.ports) {
      if (!port.peer || fabric.is_internal({{index, port.number}, *port.peer})) continue;
      const Node& peer = fabric.node(*port.peer);
      const bool is_planned =
          peer.is_switch() ? known.contains(peer.id) : neighbours.contains(std::minmax(node.id, peer.id));
      if (is_planned || drained.contains(peer.host().value_or(""))) continue;
      check.shortfalls.push_back(
          {.kind = ShortfallKind::link_unplanned,
           .node = node.id,
           .port = port.number,
           .found = fabric.label(*port.peer),
           .summary = fmt::format("{} leads to {}, which is new there and would not be drained",
                                  fabric.label({index, port.number}), fabric.label(*port.peer))});
    }
  }
}

}  // namespace

std::vector<NodeId> devices_to_check(const BurnPlan& plan, std::optional<std::size_t> wave) {
  std::vector<NodeId> devices;
  if (!wave) {
    for (const PlannedDevice& device : plan.devices) {
      if (device.is_burnt()) devices.push_back(device.id);
    }
    return devices;
  }
  if (*wave < 1 || *wave > plan.waves.size()) {
    throw InputError(fmt::format("there is no wave {}: the plan has {}", *wave, counted(plan.waves.size(), "wave")));
  }
  devices = plan.waves[*wave - 1].switches;
  std::ranges::sort(devices);
  return devices;
}

BurnCheck check_burns(const BurnPlan& plan, std::optional<std::size_t> wave, const Fabric& fabric) {
  const std::vector<NodeId> devices = devices_to_check(plan, wave);
  BurnCheck check{.devices = devices.size()};
  const auto record = [&](std::optional<Shortfall> shortfall) {
    if (shortfall) check.shortfalls.push_back(std::move(*shortfall));
  };
  for (const NodeId id : devices) record(check_planned_device(*plan.find(id), fabric));
  for (const PlannedLink& link : plan.links) {
    if (wave && !touches(link, devices)) continue;
    ++check.links;
    record(PlannedLinkCheck(plan, link, fabric).check());
  }
  return check;
}

BurnCheck check_before_wave(const BurnPlan& plan, std::size_t wave, const Fabric& fabric) {
  const std::vector<NodeId> under_way = switches_under_way(plan, wave, fabric);
  const std::vector<NodeId> before = wave > 1 ? devices_to_check(plan, wave - 1) : std::vector<NodeId>{};
  const bool is_one_away = std::ranges::any_of(under_way, [&](NodeId id) { return !fabric.find(id); });
  BurnCheck check{.devices = before.size(), .is_before_wave = true};
  for (const NodeId id : before) {
    // It may lie behind the switch that is away. If it does not, its links tell.
    if (is_one_away && !fabric.find(id)) continue;
    if (auto shortfall = check_planned_device(*plan.find(id), fabric))
      check.shortfalls.push_back(std::move(*shortfall));
  }
  std::map<NodeId, std::string_view> kept_up;
  for (const KeptAdapter& adapter : plan.waves[wave - 1].kept_up) kept_up.emplace(adapter.id, adapter.host);
  for (const PlannedLink& link : plan.links) {
    const auto a = fabric.find(link.a.node);
    const auto b = fabric.find(link.b.node);
    // A host that is off stops no wave, unless that keeps it up. One that has lost its switch is this machine, which
    // then sees nothing.
    const bool has_lost_its_switch = a.has_value() != b.has_value() && !fabric.nodes[a ? *a : *b].is_switch();
    const bool must_be_as_planned = touches(link, before);
    const auto kept = kept_up.find(kept_up.contains(link.a.node) ? link.a.node : link.b.node);
    const bool must_be_there = link.joins_switches || has_lost_its_switch || kept != kept_up.end();
    if (touches(link, under_way) || (is_one_away && !a && !b) || !(must_be_as_planned || must_be_there)) continue;
    ++check.links;
    auto shortfall = PlannedLinkCheck(plan, link, fabric).check();
    if (shortfall && (must_be_as_planned || shortfall->kind != ShortfallKind::link_degraded)) {
      if (kept != kept_up.end()) shortfall->summary += fmt::format("; {} must stay up during this wave", kept->second);
      check.shortfalls.push_back(std::move(*shortfall));
    }
  }
  find_unplanned_dependants(plan, plan.waves[wave - 1], fabric, check);
  return check;
}

}  // namespace fabric_inspect::firmware
