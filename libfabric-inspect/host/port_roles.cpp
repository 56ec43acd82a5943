#include "host/port_roles.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::host {

namespace {

bool is_omni_path(const LocalAdapter& adapter) {
  // rdma-core renames "hfi1_0" to the like of "opap59s0".
  return link_target_name(adapter.path + "/device/driver") == "hfi1" || adapter.name.starts_with("hfi1") ||
         adapter.name.starts_with("opa") || contains_ignoring_case(adapter.board_id.value_or(""), "Omni-Path");
}

/// Its parent has the same GUIDs, and leaves SMPs to it.
bool is_smi_device(const LocalAdapter& adapter, std::span<const LocalAdapter> all) {
  if (adapter.ports.empty() || !adapter.ports.front().serves_smps()) return false;
  const std::optional<Guid> port_guid = adapter.ports.front().address.port_guid;
  return adapter.name.starts_with("smi") || std::ranges::any_of(all, [&](const LocalAdapter& other) {
           return !other.is_virtual_function && std::ranges::any_of(other.ports, [&](const LocalPort& port) {
             const bool is_same =
                 port_guid ? port.address.port_guid == port_guid : adapter.guid && other.guid == adapter.guid;
             return &other != &adapter && is_same && !port.serves_smps();
           });
         });
}

/// The bridge is a card with four functions, of which at least some say what it is in their vital product data.
bool is_nvlink_bridge(const LocalAdapter& adapter, std::span<const LocalAdapter> all) {
  constexpr std::size_t functions_of_a_bridge = 4;
  constexpr std::uint16_t connectx7 = 0x1021;
  std::vector<const LocalAdapter*> functions;
  for (const LocalAdapter& other : all) {
    const bool is_in_slot = &other == &adapter || (adapter.pci_address && other.pci_slot() == adapter.pci_slot());
    const bool is_infiniband = !other.ports.empty() && other.ports.front().link_layer == LinkLayer::infiniband;
    if (is_in_slot && is_infiniband && !other.is_virtual_function) functions.push_back(&other);
  }
  // That data is slow to read, so the usual card with one function is not asked.
  if (adapter.pci_address && functions.size() == 1 && adapter.ports.front().link.speed > Speed::hdr) return false;
  bool is_any_readable = false;
  for (const LocalAdapter* function : functions) {
    const std::optional<std::string> data = read_bytes(function->path + "/device/vpd");
    if (data && data->find("SW_MNG") != std::string::npos) return true;
    is_any_readable |= data.has_value();
  }
  // Often only root may read it. No other InfiniBand card has so many functions.
  return !is_any_readable && functions.size() == functions_of_a_bridge && adapter.device_id == connectx7;
}

PortRole role_of_infiniband_ports(const LocalAdapter& adapter, std::span<const LocalAdapter> all,
                                  std::span<const LocalAdapter> earlier) {
  if (is_omni_path(adapter)) return PortRole::omni_path;
  if (adapter.is_virtual_function) return PortRole::virtual_function;
  if (is_smi_device(adapter, all)) return PortRole::smi;
  const auto known = std::ranges::find_if(
      earlier, [&](const LocalAdapter& each) { return each.name == adapter.name && each.guid == adapter.guid; });
  const bool is_bridge =
      known != earlier.end() ? known->has_port(PortRole::nvlink_bridge) : is_nvlink_bridge(adapter, all);
  return is_bridge ? PortRole::nvlink_bridge : PortRole::fabric;
}

}  // namespace

std::string_view describe(PortRole role) {
  switch (role) {
    case PortRole::fabric: return "an InfiniBand port";
    case PortRole::virtual_function: return "a virtual function";
    case PortRole::smi: return "an SMI device";
    case PortRole::nvlink_bridge: return "the NVLink management bridge";
    case PortRole::omni_path: return "Omni-Path";
    case PortRole::ethernet: return "Ethernet";
    case PortRole::other: break;
  }
  return "not InfiniBand";
}

void assign_port_roles(std::vector<LocalAdapter>& adapters, std::span<const LocalAdapter> earlier) {
  for (LocalAdapter& adapter : adapters) {
    for (LocalPort& port : adapter.ports) {
      port.role = port.link_layer == LinkLayer::infiniband ? role_of_infiniband_ports(adapter, adapters, earlier)
                  : port.link_layer == LinkLayer::ethernet ? PortRole::ethernet
                                                           : PortRole::other;
    }
  }
}

}  // namespace fabric_inspect::host
