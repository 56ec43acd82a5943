#include "survey/partitions.hpp"

#include <algorithm>

#include "model/partition.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::survey {
namespace {

constexpr unsigned kKeysInABlock = 32;

/// One block after another, so that the keys stay in table order.
void ask_key_block(mad::Scheduler& scheduler, const Node& node, Port& port, const mad::DirectedRoute& route,
                   unsigned block, const std::function<void()>& on_done) {
  scheduler.ask(node.id, {mad::kPKeyTable, block, route}, [&, route, block](const mad::Answer& answer) {
    if (!answer) {
      port.extras.edit().partitions = answer.cause();
      return;
    }
    const unsigned slots_left = std::max<unsigned>(node.partition_slots, 1) - block * kKeysInABlock;
    std::vector<PartitionKey> keys = block == 0 ? std::vector<PartitionKey>{} : *port.extras->partitions;
    for (unsigned slot = 0; slot < std::min(slots_left, kKeysInABlock); ++slot) {
      const auto key = mad::get<PartitionKey>(answer.data, mad::bytes_at(slot * 2, 2));
      if (partition_of(key) != 0) keys.push_back(key);
    }
    port.extras.edit().partitions = std::move(keys);
    slots_left > kKeysInABlock ? ask_key_block(scheduler, node, port, route, block + 1, on_done) : on_done();
  });
}

}  // namespace

void survey_partitions(mad::Scheduler& scheduler, Fabric& fabric, std::span<const PortRef> ends,
                       const Progress& progress) {
  const DirectedRoutes routes(fabric);
  std::size_t done = 0;
  const std::function<void()> on_done = [&] {
    if (progress) progress(++done, "partition tables read");
  };
  for (const PortRef end : ends) {
    Port& port = fabric.port(end);
    const std::optional<mad::DirectedRoute> route = routes.to(fabric, end);
    if (route) ask_key_block(scheduler, fabric.node(end), port, *route, 0, on_done);
    if (!route) port.extras.edit().partitions = Cause::hop_limit;
  }
  scheduler.run_until_idle();
}

}  // namespace fabric_inspect::survey
