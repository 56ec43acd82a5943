// Whose counters an answer holds.
#include <utility>

#include "monitor/live/counter_sweeper.hpp"
#include "survey/key_advice.hpp"
#include "survey/lid_owner.hpp"

namespace fabric_inspect::monitor {
namespace {

constexpr unsigned kMostLocalSilences = 3;

bool suggests_other_link(const CounterValues& before, const CounterValues& after, bool has_link) {
  const auto has_moved = [&](Counter counter) { return after[counter] != before[counter]; };
  if (has_moved(Counter::link_downed) || has_moved(Counter::link_error_recoveries)) return true;
  if (!has_link) return has_moved(Counter::rx_packets);
  // A full LinkDowned hides a fall, but not the stillness after it.
  return after.is_saturated(Counter::link_downed) && !has_moved(Counter::rx_data) &&
         !after.is_saturated(Counter::rx_data);
}

}  // namespace

void CounterSweeper::examine(Device& device, Slot slot) {
  const Sample& before = booked_->samples[slot];
  const Sample& after = open_->samples[slot];
  if (before.values.empty()) return;
  const bool fell = has_fallen(before.values, after.values);
  if (fell && (fallen_.empty() || fallen_.back() != device.key.node)) fallen_.push_back(device.key.node);
  const bool is_strange = fell || !is_possible_rise(before, after, topology_->port(slot).link);
  device.needs_lid_check |= is_strange;
  if (is_strange || suggests_other_link(before.values, after.values, topology_->has_link(slot))) {
    keeper_.suspect_link(topology_->key(slot));
  }
}

void CounterSweeper::confirm(Device& device) {
  const auto route = routes_->to(topology_->fabric, topology_->ports[device.first]);
  device.has_answered = false;
  await(device, route.has_value());
  if (!route) return;

  ++device.asking;
  survey::check_lid_owner(scheduler_, *device.target, *route,
                          [this, &device, lid = device.target->lid](survey::Ownership ownership) {
                            --device.asking;
                            if (ownership != survey::Ownership::unknown) last_progress_ = scheduler_.clock().now();
                            if (!device.target || device.target->lid != lid) return advance(device);

                            if (ownership == survey::Ownership::confirmed) {
                              device.needs_lid_check = false;
                              device.pause = {};
                            } else if (ownership == survey::Ownership::unknown) {
                              note_silence(device, Cause::unconfirmed);
                            } else {
                              keeper_.suspect_node(device.key.node);
                              // Where one LID has moved, others may have without any sign in their counters.
                              if (ownership == survey::Ownership::lid_moved && !has_doubted_all_) doubt_all();
                            }
                            advance(device);
                          });
}

void CounterSweeper::doubt_all() {
  has_doubted_all_ = true;
  for (auto& [key, device] : devices_) {
    device.needs_lid_check = true;
    if (open_ && device.asking == 0 && device.has_answered) confirm(device);
  }
}

void CounterSweeper::check_local_port() {
  if (std::exchange(is_checking_local_port_, true)) return;
  last_progress_ = scheduler_.clock().now();
  for (auto& [key, device] : devices_) await(device, false);  // they have had their time
  const PortRef origin = *topology_->fabric.origin;
  scheduler_.ask_first(topology_->fabric.node(origin).id, {mad::kPortInfo, origin.port},
                       [this](const mad::Answer& answer) { on_local_port(answer); });
}

void CounterSweeper::on_local_port(const mad::Answer& answer) {
  is_checking_local_port_ = false;
  local_silences_ = answer ? 0 : local_silences_ + 1;
  if (local_silences_ == kMostLocalSilences) throw survey::silent_local_port_error(scheduler_.key_ring());
  if (!answer) return;

  const Fabric& fabric = topology_->fabric;
  if (fabric.origin->port != 0) check_local_link(mad::decode_link_end(answer.data, std::nullopt));
  const Address now = mad::decode_address(answer.data);
  const Address& known = local_address(fabric);
  if (now.lid == known.lid && now.sm_lid == known.sm_lid) return;
  keeper_.suspect_node(fabric.node(*fabric.origin).id);
  last_progress_ = answer.at;
  doubt_all();
}

}  // namespace fabric_inspect::monitor
