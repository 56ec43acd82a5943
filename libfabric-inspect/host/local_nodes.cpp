#include "host/local_nodes.hpp"

#include <algorithm>

#include "model/devices.hpp"

namespace fabric_inspect::host {

Fabric fabric_of(std::vector<LocalAdapter>& adapters) {
  std::ranges::stable_sort(adapters, {}, [](const LocalAdapter& adapter) { return adapter.guid.value_or(Guid{0}); });
  std::vector<Node> nodes;
  for (const LocalAdapter& adapter : adapters) {
    NodeId id{adapter.guid.value_or(Guid{0})};
    if (!nodes.empty() && nodes.back().id.guid == id.guid) id.instance = nodes.back().id.instance + 1;
    // Other drivers put other things into the same files. Only Mellanox's give a device id.
    const bool is_mellanox = adapter.device_id || adapter.name.starts_with("mlx");
    Node& node = nodes.emplace_back(Node{.id = id,
                                         .system_guid = adapter.system_guid,
                                         .vendor_id = is_mellanox ? std::optional(kMellanoxVendor) : std::nullopt,
                                         .device_id = adapter.device_id,
                                         .description = adapter.description,
                                         .mapped_name = std::optional(adapter.name)});
    for (const LocalPort& port : adapter.ports) {
      node.ports.push_back(
          {.number = port.number, .address = port.address, .link = port.link, .counters = port.counters});
      node.ports.back().gauges.set(ReadingKind::driver, port.driver_counters);
    }
  }
  return {.source = Provenance::sysfs, .nodes = std::move(nodes)};
}

}  // namespace fabric_inspect::host
