#include "monitor/live/lid_check.hpp"

namespace fabric_inspect::monitor {

namespace {

bool may_have_gone_down(const CounterValues& before, const CounterValues& after) {
  if (after[Counter::link_downed] > before[Counter::link_downed]) return true;
  // A saturated LinkDownedCounter cannot show a new link-down, but then no more data arrives.
  return after.is_saturated(Counter::link_downed) && after[Counter::rx_data] == before[Counter::rx_data] &&
         !after.is_saturated(Counter::rx_data);
}

bool suggests_other_link(const CounterValues& before, const CounterValues& after, bool has_link) {
  const auto has_moved = [&](Counter counter) { return after[counter] != before[counter]; };
  if (has_moved(Counter::link_downed) || has_moved(Counter::link_error_recoveries)) return true;
  return has_link ? may_have_gone_down(before, after) : has_moved(Counter::rx_packets);
}

}  // namespace

bool LidCheck::examine(SweptDevice& device, Slot slot, const SweptPort& port, const Sample& before,
                       const Sample& after) {
  if (before.values.empty()) return false;
  const bool is_reset = was_reset(before.values, after.values);
  const bool is_strange = is_reset || !is_possible_rise(before, after, port.rate);
  // Errors send somebody to a cable, so they are never booked on trust.
  device.needs_lid_check |= is_strange || survey::error_sum(before.values) != survey::error_sum(after.values);
  if (is_strange || suggests_other_link(before.values, after.values, port.has_link)) {
    keeper_.suspect_link({device.key.node, port.number});
    if (may_have_gone_down(before.values, after.values)) routes_.avoid_link(slot);
  }
  return is_reset;
}

bool LidCheck::ask(SweptDevice& device, Handler handler) {
  const auto route = routes_.to(routes_.topology().ports[device.first]);
  if (!route) return false;
  ++device.asking;
  const auto on_answer = [this, &device, lid = device.target->lid,
                          handler = std::move(handler)](survey::Ownership ownership) {
    --device.asking;
    if (!device.target || device.target->lid != lid) return handler(std::nullopt);
    if (ownership == survey::Ownership::confirmed) {
      device.needs_lid_check = false;
      device.pause = {};
    } else if (ownership != survey::Ownership::unknown) {
      keeper_.suspect_node(device.key.node);
    }
    handler(ownership);
  };
  survey::check_lid_owner(scheduler_, *device.target, *route, on_answer);
  return true;
}

}  // namespace fabric_inspect::monitor
