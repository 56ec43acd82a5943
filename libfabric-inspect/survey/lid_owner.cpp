#include "survey/lid_owner.hpp"

#include "mad/smp.hpp"

namespace fabric_inspect::survey {

void check_lid_owner(mad::Scheduler& scheduler, const CounterTarget& target, const mad::DirectedRoute& route,
                     const std::function<void(Ownership)>& then) {
  scheduler.ask_urgently(
      target.node, {.attribute = mad::kNodeInfo, .route = route}, [=, &scheduler](const mad::Answer& identity) {
        const auto info = identity ? mad::decode_node_info(identity.data) : std::nullopt;
        if (!info) return then(Ownership::unknown);
        if (info->guid != target.node.guid) return then(Ownership::device_moved);

        const PortNumber own_port = info->kind == NodeKind::switch_ ? 0 : target.port;
        scheduler.ask_urgently(target.node, {mad::kPortInfo, own_port, route}, [=](const mad::Answer& port_info) {
          if (!port_info) return then(Ownership::unknown);
          then(mad::decode_address(port_info.data).lid == target.lid ? Ownership::confirmed : Ownership::lid_moved);
        });
      });
}

}  // namespace fabric_inspect::survey
