#include "monitor/live/local_port_check.hpp"

#include <utility>

#include "survey/key_advice.hpp"

namespace fabric_inspect::monitor {

void LocalPortCheck::ask(std::shared_ptr<const Topology> topology) {
  topology_ = std::move(topology);
  if (std::exchange(is_asking_, true)) return;
  const PortRef origin = *topology_->fabric.origin;
  scheduler_.ask_first(topology_->fabric.node(origin).id, {mad::kPortInfo, origin.port},
                       [this](const mad::Answer& answer) { on_answer(answer); });
}

void LocalPortCheck::on_answer(const mad::Answer& answer) {
  constexpr unsigned most_silences = 3;
  is_asking_ = false;
  silences_ = answer ? 0 : silences_ + 1;
  if (silences_ == most_silences) throw survey::silent_local_port_error(scheduler_.key_ring());
  if (!answer) return;

  const Fabric& fabric = topology_->fabric;
  if (fabric.origin->port != 0) check_local_link(mad::decode_link_end(answer.data, std::nullopt));
  const Address now = mad::decode_address(answer.data);
  const Address& known = local_address(fabric);
  if (now.lid == known.lid && now.sm_lid == known.sm_lid) return;
  keeper_.suspect_node(fabric.node(*fabric.origin).id);
  on_change_();
}

}  // namespace fabric_inspect::monitor
