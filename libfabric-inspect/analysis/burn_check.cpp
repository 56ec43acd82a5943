#include "analysis/burn_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/firmware_groups.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect {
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
    const auto rate = fabric_.rate({*a_, *b_});
    if (link_.rate && !rate) return shortfall(ShortfallKind::link_unknown, {}, "is up, at an unknown rate");
    if (link_.rate && (rate->width < link_.rate->width || rate->speed < link_.rate->speed)) {
      return shortfall(ShortfallKind::link_degraded, to_string(*rate),
                       fmt::format("runs at {}, and ran at {}", to_string(*rate), to_string(*link_.rate)));
    }
    for (const PortRef end : {*a_, *b_}) {
      const auto state = fabric_.port(end).link.state;
      if (link_.was_active && state && state != PortState::active) {
        return shortfall(ShortfallKind::link_inactive, std::string(word(*state)),
                         "is up, but no subnet manager has made it active");
      }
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
    if (wave && !std::ranges::binary_search(devices, link.a.node) &&
        !std::ranges::binary_search(devices, link.b.node)) {
      continue;
    }
    ++check.links;
    record(PlannedLinkCheck(plan, link, fabric).check());
  }
  return check;
}

}  // namespace fabric_inspect
