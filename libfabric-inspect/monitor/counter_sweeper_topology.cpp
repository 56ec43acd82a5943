// How the sweeper's samples and devices carry over to a changed topology.
#include <algorithm>

#include "monitor/counter_sweeper.hpp"

namespace fabric_inspect {
namespace {

bool has_other_lids(const Topology& earlier, const Topology& now, const std::vector<std::optional<Slot>>& old_slots) {
  for (Slot slot = 0; slot < now.size(); ++slot) {
    if (!old_slots[slot]) continue;
    const Address& was = earlier.port(*old_slots[slot]).address;
    if (was.lid && was.lid != now.port(slot).address.lid) return true;
  }
  const auto master_lid = [](const Fabric& fabric) {
    return fabric.origin ? fabric.node(*fabric.origin).ports.front().address.sm_lid : std::nullopt;
  };
  return earlier.size() > 0 && master_lid(earlier.fabric) != master_lid(now.fabric);
}

}  // namespace

void CounterSweeper::adopt(std::shared_ptr<const Topology> topology) {
  const Topology& earlier = *booked_->topology;
  const auto old_slots = earlier_slots(earlier, *topology);
  auto carried = std::make_shared<Sweep>(Sweep{.topology = std::move(topology)});
  const Topology& now = *carried->topology;
  carried->samples.resize(now.size());
  for (auto& [key, device] : devices_) device.first = device.end = device.next = 0;

  for (Slot first = 0, end = 0; first < now.size(); first = end) {
    const Node& node = now.node(first);
    end = node.is_switch() ? now.slots_of(now.ports[first].node).second : first + 1;
    Device& device = devices_[{node.id, node.is_switch() ? PortNumber{0} : now.ports[first].port}];
    bool has_changed = device.lid != now.port(first).address.lid;
    for (Slot slot = first; slot < end; ++slot) {
      if (!old_slots[slot]) continue;
      carried->samples[slot] = booked_->samples[*old_slots[slot]];
      has_changed |= earlier.port(*old_slots[slot]).link != now.port(slot).link;
      if (earlier.has_link(*old_slots[slot]) && !now.has_link(slot)) carried->samples[slot].missing = Cause::no_answer;
    }
    if (has_changed) device.retry_at = {};
    device.node = node.id;
    device.lid = now.port(first).address.lid;
    device.first = first;
    device.end = device.next = end;
  }
  std::erase_if(devices_, [&](const auto& entry) {
    const Device& device = entry.second;
    if (device.first == device.end) reader_.forget(device.node);
    return device.first == device.end && device.asking == 0;
  });

  if (has_other_lids(earlier, now, old_slots)) {
    doubt_all();
    reconsider_at_ = {};
  }
  routes_.emplace(now.fabric);
  booked_ = std::move(carried);
  mark_shared_lids();
}

void CounterSweeper::mark_shared_lids() {
  std::map<Lid, std::optional<NodeId>> owners;  // empty where there are several
  for (const Node& node : booked_->topology->fabric.nodes) {
    for (const Port& port : node.ports) {
      if (!port.address.lid) continue;
      std::optional<NodeId>& owner = owners.try_emplace(*port.address.lid, node.id).first->second;
      if (owner != node.id) owner.reset();
      if (node.is_switch()) break;
    }
  }
  for (auto& [key, device] : devices_) {
    device.shares_lid = device.first != device.end && device.lid && !owners[*device.lid];
    // While LIDs are being renumbered, the other claim may only be out of date.
    if (device.shares_lid) keeper_.suspect_node(device.node);
  }
}

}  // namespace fabric_inspect
