#include "support/simulated_host.hpp"

#include <algorithm>

namespace fabric_inspect::sim {
namespace {

bool has_planes(const Node& adapter) {
  return adapter.ports.size() > 1 &&
         adapter.ports.front().address->port_guid == adapter.ports.back().address->port_guid;
}

host::LocalPort as_local_port(const Port& port) {
  return {.number = port.number, .address = port.address, .link = port.link};
}

}  // namespace

std::vector<host::LocalAdapter> Host::adapters() const {
  std::vector<host::LocalAdapter> devices;
  for (std::size_t number = 0; number < subnets_.size(); ++number) {
    const Fabric& truth = subnets_[number]->truth();
    const Node& node = truth.node(*truth.origin);
    host::LocalAdapter main{.name = "mlx5_" + std::to_string(number), .guid = node.id.guid};
    if (has_planes(node)) {
      host::LocalAdapter smi{.name = "smi" + std::to_string(number), .guid = node.id.guid};
      for (const Port& plane : node.ports) smi.ports.push_back(as_local_port(plane));
      main.ports = {smi.ports.front()};
      main.ports.front().address.capabilities->mask |= capability::kSmDisabled;
      devices.push_back(std::move(smi));
    } else {
      main.ports = {as_local_port(truth.port(*truth.origin))};
    }
    devices.push_back(std::move(main));
  }
  std::ranges::sort(devices, {}, &host::LocalAdapter::name);
  unsigned mad_devices = 0;
  for (host::LocalAdapter& device : devices) {
    for (host::LocalPort& port : device.ports) port.mad_device = "umad" + std::to_string(mad_devices++);
  }
  return devices;
}

std::optional<Host::Opening> Host::open(const std::string& adapter, PortNumber port) {
  for (std::size_t number = 0; number < subnets_.size(); ++number) {
    Subnet* const subnet = subnets_[number];
    const Node& node = subnet->truth().node(*subnet->truth().origin);
    if (node.find_port(port) == nullptr) continue;
    if (adapter == "mlx5_" + std::to_string(number)) return Opening{subnet, !has_planes(node), true};
    if (adapter == "smi" + std::to_string(number) && has_planes(node)) {
      subnet->edit().origin->port = port;
      return Opening{subnet, true, false};
    }
  }
  return std::nullopt;
}

}  // namespace fabric_inspect::sim
