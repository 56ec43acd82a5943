// How the sweeper's samples and devices carry over to a changed topology.
#include <utility>

#include "model/shared_lids.hpp"
#include "monitor/live/counter_sweeper.hpp"

namespace fabric_inspect::monitor {
namespace {

using OldSlots = std::vector<std::optional<Slot>>;

bool has_moved_lids(const Topology& earlier, const Topology& now, const OldSlots& old_slots) {
  for (Slot slot = 0; slot < now.size(); ++slot) {
    const auto was = old_slots[slot] ? earlier.port(*old_slots[slot]).address.lid : std::nullopt;
    const auto is = now.port(slot).address.lid;
    if (was && is && was != is) return true;
  }
  return false;
}

std::vector<Sample> carried_over(const std::vector<Sample>& samples, const Topology& earlier, const Topology& now,
                                 const OldSlots& old_slots) {
  std::vector<Sample> carried(now.size());
  for (Slot slot = 0; slot < now.size(); ++slot) {
    if (!old_slots[slot]) continue;
    carried[slot] = samples[*old_slots[slot]];
    // A port that has just lost its link is read once more, for the counts of its fall.
    if (earlier.has_link(*old_slots[slot]) && !now.has_link(slot)) carried[slot].missing = Cause::no_answer;
  }
  return carried;
}

}  // namespace

void CounterSweeper::adopt(std::shared_ptr<const Topology> topology) {
  const std::shared_ptr<const Topology> earlier = std::exchange(topology_, std::move(topology));
  const Topology& now = *topology_;
  const OldSlots old_slots = earlier_slots(*earlier, now);
  const SharedLids shared(now.fabric);
  booked_ = std::make_shared<Sweep>(Sweep{.samples = carried_over(booked_->samples, *earlier, now, old_slots)});
  routes_.emplace(now.fabric);
  for (auto& [key, device] : devices_) device.first = device.end = device.next = 0;

  for (Slot first = 0, end = 0; first < now.size(); first = end) {
    const Node& node = now.node(first);
    end = node.is_switch() ? now.slots_of(now.ports[first].node).second : first + 1;
    const PortKey key{node.id, node.is_switch() ? PortNumber{0} : now.ports[first].port};
    Device& device = devices_[key];
    device.key = key;
    device.first = first;
    device.end = device.next = end;

    const auto was = std::exchange(device.target, survey::counter_target(now.fabric, now.ports[first]));
    device.obstacle = device.target ? std::nullopt : std::optional(Cause::no_lid);
    if (device.target && shared.contains(device.target->lid)) {
      device.target.reset();
      device.obstacle = Cause::duplicate_lid;
      // While LIDs are being renumbered, this claim may only be out of date.
      keeper_.suspect_node(node.id);
    }
    bool has_changed = !was || !device.target || was->lid != device.target->lid;
    for (Slot slot = first; slot < end; ++slot) {
      has_changed |= old_slots[slot] && earlier->port(*old_slots[slot]).link != now.port(slot).link;
    }
    if (!has_changed) continue;
    end_silence(device);
    device.pause = {};
  }

  for (auto& [key, device] : devices_) {
    if (device.first != device.end || !device.target) continue;
    end_silence(device);
    reader_.forget(*std::exchange(device.target, std::nullopt));
  }
  std::erase_if(devices_, [](const auto& entry) { return entry.second.end == 0 && entry.second.asking == 0; });

  const bool has_new_manager = std::exchange(manager_changes_, keeper_.manager_changes()) != keeper_.manager_changes();
  if (has_new_manager || has_moved_lids(*earlier, now, old_slots)) {
    doubt_all();
    reconsider();
  }
}

}  // namespace fabric_inspect::monitor
