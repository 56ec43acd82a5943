#include "monitor/live/lost_link_check.hpp"

#include "mad/smp.hpp"

namespace fabric_inspect::monitor {

void LostLinkCheck::ask() {
  last_seen_.reset();
  ask_more();
}

void LostLinkCheck::ask_more() {
  const Topology& topology = routes_.topology();
  auto next = last_seen_ ? devices_.upper_bound(*last_seen_) : devices_.begin();
  for (; next != devices_.end() && asking_ < scheduler_.limits().smp_window; ++next) {
    const auto& [key, device] = *next;
    last_seen_ = key;
    if (!device.is_awaited || key.port == 0) continue;
    const std::optional<PortRef> facing = topology.port(device.first).peer;
    if (!facing || !topology.fabric.node(*facing).is_switch()) continue;
    if (const auto route = routes_.to(*facing)) ask_about(device, *facing, *route);
  }
}

void LostLinkCheck::ask_about(const SweptDevice& adapter, PortRef facing, const mad::DirectedRoute& route) {
  const auto on_answer = [this, key = adapter.key](const mad::Answer& answer) {
    --asking_;
    const auto device = devices_.find(key);
    if (!answer || device == devices_.end() || !device->second.is_awaited) return;
    const std::optional<PortState> state = mad::decode_link_end(answer.data, std::nullopt).state;
    if (!state || state == PortState::active) return;
    on_lost_(device->second);
    ask_more();
  };
  ++asking_;
  scheduler_.ask_urgently(routes_.topology().fabric.node(facing).id, {mad::kPortInfo, facing.port, route}, on_answer,
                          mad::Expect::maybe);
}

}  // namespace fabric_inspect::monitor
