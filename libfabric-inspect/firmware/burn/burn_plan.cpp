#include "firmware/burn/burn_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "firmware/burn/image_choice.hpp"
#include "firmware/groups.hpp"
#include "jobs/host_list.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::firmware {
namespace {

class DevicePlanner {
 public:
  DevicePlanner(const Fabric& fabric, const std::vector<FirmwareImage>& images, bool allow_downgrade)
      : images_(images), allow_downgrade_(allow_downgrade) {
    for (const Node& node : fabric.nodes) {
      if (node.id.instance != 0) shared_guids_.insert(node.id.guid);
      if (node.managed.value_or(false) && raw(node.system_guid.value_or(Guid{})) != 0) {
        managed_systems_.insert(*node.system_guid);
      }
    }
  }

  PlannedDevice plan(const Node& node) const {
    PlannedDevice device{.id = node.id,
                         .kind = node.kind,
                         .name = node.label(),
                         .host = std::optional<std::string>(node.host()),
                         .model = node.model(),
                         .lid = node.lid()};
    if (node.firmware) device.version = node.firmware->version;
    if (node.firmware && !node.firmware->psid.empty()) device.psid = node.firmware->psid;

    if (node.managed.value_or(false) || (node.system_guid && managed_systems_.contains(*node.system_guid))) {
      device.action = BurnAction::managed;
      device.detail = node.managed.value_or(false) ? "update it through its own operating system"
                                                   : "part of a managed system: update it through that";
    } else if (const auto unknown = why_unknown(node)) {
      device.cause = unknown->cause;
      device.detail = unknown->detail;
    } else {
      decide(node, device);
    }
    return device;
  }

 private:
  std::optional<Unknown> why_unknown(const Node& node) const {
    if (!node.firmware) return why_no_firmware(node);
    if (node.firmware->psid.empty()) return Unknown{Cause::unsupported, "it reports no PSID"};
    if (shared_guids_.contains(node.id.guid)) return Unknown{Cause::duplicate_guid, "another device has its GUID"};
    if (!node.is_switch()) return std::nullopt;
    if (!node.managed) return Unknown{Cause::node_incomplete, "it did not say whether it is managed"};
    if (!node.lid()) return Unknown{Cause::no_lid, "it has no LID to burn it by"};
    return std::nullopt;
  }

  void decide(const Node& node, PlannedDevice& device) const {
    ImageChoice choice = choose_image(node, images_);
    device.detail = std::move(choice.detail);
    device.other_psids = std::move(choice.other_psids);
    device.passed_over = choice.passed_over;
    if (!choice.image) {
      device.action = BurnAction::no_image;
    } else if (images_[*choice.image].version == device.version) {
      device.action = BurnAction::current;
    } else {
      device.image = choice.image;
      device.image_version = images_[*choice.image].version;
      device.action = device.is_downgrade() && !allow_downgrade_ ? BurnAction::downgrade : BurnAction::burn;
    }
  }

  const std::vector<FirmwareImage>& images_;
  bool allow_downgrade_;
  std::set<Guid> managed_systems_;
  std::set<Guid> shared_guids_;
};

std::vector<PlannedLink> links_to_expect(const Fabric& fabric) {
  std::vector<PlannedLink> links;
  const auto end = [&](PortRef at) { return PlannedLink::End{fabric.node(at).id, at.port}; };
  const auto is_active = [&](PortRef at) { return fabric.port(at).link->state == PortState::active; };
  for (const Link link : fabric.links()) {
    if (fabric.is_internal(link)) continue;
    links.push_back({end(link.a), end(link.b), fabric.rate(link.a), is_active(link.a) && is_active(link.b),
                     fabric.node(link.a).is_switch() && fabric.node(link.b).is_switch()});
  }
  return links;
}

/// What keeps the fabric from showing every host that depends on a switch.
std::optional<std::string> blind_spot(const Fabric& fabric) {
  if (!fabric.gaps.empty()) return fmt::format("The walk has {}", counted(fabric.gaps.size(), "gap"));
  if (topology::is_excerpt(fabric)) return "The file holds only a part of the fabric";
  return std::nullopt;
}

void leave_out(const BlockedSwitch& blocked, BurnPlan& plan) {
  PlannedDevice& device = *std::ranges::lower_bound(plan.devices, blocked.id, {}, &PlannedDevice::id);
  device.action = BurnAction::blocked;
  device.detail =
      fmt::format("its reboot drains {} together, against --keep-up", jobs::compress_host_list(blocked.hosts));
  plan.notes.push_back(fmt::format("{} is left out: {}. Cable them to different switches, or update it in an outage.",
                                   device.name, device.detail));
}

/// Adapters are in no wave, so the rule is the operator's to keep.
void note_kept_adapters(const Fabric& fabric, const KeepUpGroup& group, BurnPlan& plan) {
  const auto is_burnt = [&](NodeIndex node) {
    const PlannedDevice* device = plan.find(fabric.nodes[node].id);
    return device != nullptr && device->is_burnt();
  };
  std::vector<std::string> hosts;
  for (const KeptHost& host : group) {
    if (std::ranges::any_of(host.adapters, is_burnt)) hosts.push_back(host.name);
  }
  if (hosts.size() < 2) return;
  plan.notes.push_back(fmt::format("Reset the adapters of {} one host at a time.", jobs::compress_host_list(hosts)));
}

void add_waves(const Fabric& fabric, std::span<const NodeIndex> switches, const BurnOptions& options, BurnPlan& plan) {
  if (switches.empty()) return;
  if (const auto why = blind_spot(fabric)) {
    plan.is_complete = false;
    plan.has_waves_withheld = !options.allow_gaps;
    plan.notes.push_back(fmt::format("{}, so hosts that were not seen may depend on a switch. {}", *why,
                                     options.allow_gaps ? "The waves do not protect those."
                                                        : "There are no waves, unless you insist with --allow-gaps."));
    if (plan.has_waves_withheld) return;
  }
  Schedule schedule =
      options.all_at_once ? plan_one_wave(fabric, switches) : plan_waves(fabric, switches, options.limits);
  plan.waves = std::move(schedule.waves);
  plan.notes.insert(plan.notes.end(), schedule.notes.begin(), schedule.notes.end());
  for (const BlockedSwitch& blocked : schedule.blocked) leave_out(blocked, plan);
}

void add_notes(BurnPlan& plan) {
  std::set<std::size_t> used;
  std::set<std::size_t> passed_over;
  for (const PlannedDevice& device : plan.devices) {
    if (device.passed_over) passed_over.insert(*device.passed_over);
    if (device.is_burnt()) used.insert(*device.image);
  }
  std::ranges::move(mstflint_notes(plan), std::back_inserter(plan.notes));
  for (std::size_t index = 0; index < plan.images.size(); ++index) {
    const FirmwareImage& image = plan.images[index];
    if (image.integrity() == Integrity::damaged) {
      plan.notes.push_back(fmt::format("{} is damaged and left out: {}.", image.label(), image.detail));
    } else if (passed_over.contains(index)) {
      plan.notes.push_back(
          fmt::format("{} has the newer {}, but is encrypted or damaged, and is left out. If its "
                      "checksum is the vendor's, plan again without the other images for {}.",
                      image.label(), to_string(*image.version), *image.psid));
    } else if (image.cause && used.contains(index)) {
      plan.notes.push_back(fmt::format("{} is {}: {}. Compare its checksum with the vendor's.", image.label(),
                                       image.cause == ImageCause::encrypted ? "encrypted or damaged" : "unchecked",
                                       image.detail));
    }
  }
}

}  // namespace

const PlannedDevice* BurnPlan::find(NodeId id) const {
  const auto found = std::ranges::lower_bound(devices, id, {}, &PlannedDevice::id);
  return found != devices.end() && found->id == id ? &*found : nullptr;
}

std::vector<std::string> mstflint_notes(const BurnPlan& plan) {
  // Those that left the table of devices in mstflint's fw_ops.cpp.
  constexpr std::array<std::string_view, 5> dropped{"ConnectX", "ConnectX-2", "InfiniScale IV", "SwitchX",
                                                    "Bull SwitchX"};
  std::set<std::string> old_models;
  std::set<std::size_t> new_images;
  for (const PlannedDevice& device : plan.devices) {
    if (!device.is_burnt()) continue;
    if (std::ranges::count(dropped, device.model.value_or("")) != 0) old_models.insert(*device.model);
    if (plan.images[*device.image].needs_new_mstflint) new_images.insert(*device.image);
  }
  std::vector<std::string> notes;
  const auto add = [&](std::string_view subject, std::string_view release) {
    notes.push_back(fmt::format("{} needs mstflint version {}; name that program in MSTFLINT.", subject, release));
  };
  for (const std::string& model : old_models) add(model, "4.20 or older");
  for (const std::size_t index : new_images) add(plan.images[index].label(), "4.28 or newer");
  return notes;
}

BurnPlan plan_burns(const Fabric& fabric, std::span<const NodeIndex> chosen, std::vector<FirmwareImage> images,
                    const BurnOptions& options) {
  BurnPlan plan{.source = fabric.source,
                .taken_at = fabric.taken_at,
                .is_complete = fabric.gaps.empty(),
                .images = std::move(images),
                .links = links_to_expect(fabric)};
  const DevicePlanner planner(fabric, plan.images, options.allow_downgrade);
  std::vector<NodeIndex> switches;
  for (const NodeIndex node : chosen) {
    const PlannedDevice& device = plan.devices.emplace_back(planner.plan(fabric.nodes[node]));
    if (device.is_burnt() && device.kind == NodeKind::switch_) switches.push_back(node);
    if (is_lack(device.cause)) plan.is_complete = false;
  }
  add_notes(plan);
  add_waves(fabric, switches, options, plan);
  for (const KeepUpGroup& group : options.limits.keep_up) note_kept_adapters(fabric, group, plan);
  return plan;
}

}  // namespace fabric_inspect::firmware
