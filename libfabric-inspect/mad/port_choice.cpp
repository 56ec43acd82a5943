#include "mad/port_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect::mad {
namespace {

/// Best first.
enum class Fitness : std::uint8_t { active, up, no_mad_device, link_down, virtual_function, no_smps, not_infiniband };

struct Candidate {
  Fitness fitness;
  PortChoice choice;
};

bool has_link(const host::LocalPort& port) { return port.link.has_link(); }

/// The other half of a port whose SMPs and GMPs use separate devices: the two share a port GUID.
std::optional<ChosenPort> other_half(std::span<const host::LocalAdapter> adapters, const host::LocalPort& port) {
  std::optional<ChosenPort> found;
  for (const host::LocalAdapter& adapter : adapters) {
    for (const host::LocalPort& other : adapter.ports) {
      const bool is_half = port.address.port_guid && other.address.port_guid == port.address.port_guid &&
                           other.serves_smps() != port.serves_smps();
      if (is_half && (!found || (has_link(other) && !has_link(found->port)))) found = ChosenPort{adapter.name, other};
    }
  }
  return found;
}

Candidate judge(std::span<const host::LocalAdapter> adapters, const host::LocalAdapter& adapter,
                const host::LocalPort& port, const PortWish& wish) {
  const ChosenPort own{adapter.name, port};
  const ChosenPort other = other_half(adapters, port).value_or(own);
  const PortChoice choice = port.serves_smps() ? PortChoice{own, other} : PortChoice{other, own};
  const bool has_smps = choice.smi.port.serves_smps();

  const bool is_wanted_bridge = port.role == host::PortRole::nvlink_bridge && wish.adapter;
  if (!port.is_on_fabric() && port.role != host::PortRole::smi && !is_wanted_bridge)
    return {Fitness::not_infiniband, choice};
  // A virtual function can be granted SMPs, and most that claim them get silence: try one only when it is named.
  if (port.role == host::PortRole::virtual_function && !(has_smps && wish.adapter))
    return {Fitness::virtual_function, choice};
  if (!has_smps) return {Fitness::no_smps, choice};
  if (!has_link(choice.smi.port)) return {Fitness::link_down, choice};
  if (!choice.smi.port.mad_device) return {Fitness::no_mad_device, choice};
  return {port.link.state == PortState::active ? Fitness::active : Fitness::up, choice};
}

std::string names_of(std::span<const host::LocalAdapter> adapters) {
  std::vector<std::string> names;
  for (const host::LocalAdapter& adapter : adapters) names.push_back(adapter.name);
  return join(names);
}

AccessError link_down_error(const ChosenPort& chosen) {
  const auto state = chosen.port.link.physical_state;
  if (state == PhysicalState::disabled) {
    return {fmt::format("the link of {} is down: the port is disabled, or has no cable", chosen.label()),
            "check its cable, or choose another port with -C and -P"};
  }
  return {fmt::format("the link of {} is down ({})", chosen.label(), state ? word(*state) : "state unknown"),
          "check its cable and the switch, or choose another port with -C and -P"};
}

AccessError obstacle(const Candidate& best, bool has_mad_interface) {
  const std::string where = best.choice.smi.label();
  switch (best.fitness) {
    case Fitness::not_infiniband:
      if (best.choice.smi.port.role == host::PortRole::nvlink_bridge) {
        return {where + " is the NVLink management bridge, and the host has no port on the cluster's fabric",
                "to inspect the bridge's own subnet, name it with -C"};
      }
      if (best.choice.smi.port.role != host::PortRole::ethernet) {
        return {where + " is not an InfiniBand port" +
                    (best.choice.smi.port.role == host::PortRole::omni_path ? ", but Omni-Path" : ""),
                "choose an InfiniBand port with -C and -P"};
      }
      return {where + " is an Ethernet (RoCE) port, which has no InfiniBand subnet to inspect",
              "choose an InfiniBand port with -C and -P, or run this on a host that has one"};
    case Fitness::virtual_function:
      return {where + " is a virtual function, which may not send subnet management packets",
              "run this on the hypervisor, or on a host with a physical adapter"};
    case Fitness::no_smps:
      return {where + " may not send subnet management packets: it is a virtual function, or its SMI device is missing",
              "run this on a host with a physical adapter, or add the device with 'rdma dev add NAME type SMI parent " +
                  best.choice.smi.adapter + "'"};
    case Fitness::link_down: return link_down_error(best.choice.smi);
    default:
      if (!has_mad_interface) return {"the kernel module ib_umad is not loaded", "run 'modprobe ib_umad'"};
      return {where + " has no MAD device in /sys/class/infiniband_mad",
              "reload the module ib_umad; in a container, pass that port's umad device in"};
  }
}

}  // namespace

std::string ChosenPort::label() const { return fmt::format("{} port {}", adapter, port.number); }

PortChoice choose_port(std::span<const host::LocalAdapter> adapters, bool has_mad_interface, const PortWish& wish) {
  if (adapters.empty()) {
    throw AccessError("this machine has no InfiniBand adapter, or its driver is not loaded",
                      "run this on a host of the fabric, try --demo for a simulated one, or open a saved one with "
                      "--from FILE");
  }
  if (wish.adapter && std::ranges::count(adapters, *wish.adapter, &host::LocalAdapter::name) == 0) {
    throw AccessError(fmt::format("there is no adapter called '{}'", *wish.adapter),
                      "give -C one of this machine's: " + names_of(adapters));
  }

  std::vector<Candidate> candidates;
  for (const host::LocalAdapter& adapter : adapters) {
    for (const host::LocalPort& port : adapter.ports) {
      const bool is_wished =
          wish.adapter.value_or(adapter.name) == adapter.name && wish.port.value_or(port.number) == port.number;
      if (is_wished) candidates.push_back(judge(adapters, adapter, port, wish));
    }
  }
  if (candidates.empty()) {
    throw AccessError(fmt::format("there is no port{} on {}", wish.port ? fmt::format(" {}", *wish.port) : "",
                                  wish.adapter.value_or(names_of(adapters))),
                      "list the ports with ibstat, and choose one with -C and -P");
  }
  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::fitness);
  if (best.fitness > Fitness::up) throw obstacle(best, has_mad_interface);
  return best.choice;
}

PortChoice choose_same_port(std::span<const host::LocalAdapter> adapters, bool has_mad_interface,
                            const PortChoice& earlier) {
  const auto& [name, was] = earlier.smi;
  for (const host::LocalAdapter& adapter : adapters) {
    for (const host::LocalPort& port : adapter.ports) {
      const bool is_same =
          was.address.port_guid ? port.address.port_guid == was.address.port_guid : adapter.name == name;
      if (is_same && port.number == was.number && port.serves_smps()) {
        return choose_port(adapters, has_mad_interface, {adapter.name, port.number});
      }
    }
  }
  throw AccessError(earlier.smi.label() + " is gone", "check with ibstat that its driver is loaded");
}

std::vector<ChosenPort> ports_elsewhere(std::span<const host::LocalAdapter> adapters, const Fabric& fabric) {
  const auto is_in_fabric = [&](const host::LocalPort& local) {
    return std::ranges::any_of(fabric.nodes, [&](const Node& node) {
      return std::ranges::any_of(node.ports, [&](const Port& port) {
        return port.number == local.number && port.address->port_guid == local.address.port_guid;
      });
    });
  };
  std::vector<ChosenPort> elsewhere;
  for (const host::LocalAdapter& adapter : adapters) {
    for (const host::LocalPort& port : adapter.ports) {
      const bool could_serve = port.serves_smps() && judge(adapters, adapter, port, {}).fitness == Fitness::active;
      const bool is_of_other_kind =
          port.role == host::PortRole::nvlink_bridge || port.role == host::PortRole::omni_path;
      const bool is_elsewhere = is_of_other_kind ? port.link.state == PortState::active
                                                 : could_serve && port.address.port_guid && !is_in_fabric(port);
      if (is_elsewhere) elsewhere.push_back({adapter.name, port});
    }
  }
  return elsewhere;
}

}  // namespace fabric_inspect::mad
