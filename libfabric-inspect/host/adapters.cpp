#include "host/adapters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/port_roles.hpp"

namespace fabric_inspect::host {
namespace {

/// The number in "0x1a" or in "4: ACTIVE".
template <class Number>
std::optional<Number> read_number(const std::string& path) {
  const std::optional<std::string> text = read_attribute(path);
  return text ? parse_decimal_or_hex<Number>(std::string_view(*text).substr(0, text->find(':'))) : std::nullopt;
}

std::optional<Guid> unless_zero(std::optional<Guid> guid) { return guid == Guid{0} ? std::nullopt : guid; }

std::optional<Guid> read_guid(const std::string& path) {
  return unless_zero(parse_guid(read_attribute(path).value_or("")));
}

/// GID 0 is the subnet prefix, then the port GUID.
std::optional<Guid> read_port_guid(const std::string& path) {
  const std::string gid = read_attribute(path + "/gids/0").value_or("");
  return gid.size() == 39 ? unless_zero(parse_guid(gid.substr(20))) : std::nullopt;
}

/// From "200 Gb/sec (4X HDR)". SDR can lack its name: "2.5 Gb/sec (1X)".
ReportedRate read_rate(const std::string& path) {
  const std::string text = read_attribute(path).value_or("");
  const auto pieces = split(text, "()");
  if (pieces.size() != 2) return {};
  const auto rate = parse_link_rate(std::string(pieces[1]) + (pieces[1].ends_with('X') ? "SDR" : ""));
  return rate ? ReportedRate{rate->width, rate->speed} : ReportedRate{.written = WrittenRate(pieces[1])};
}

/// mlx4 and mlx5 give the PCI id in decimal: "MT4123".
std::optional<std::uint16_t> read_device_id(const std::string& path) {
  const std::string type = read_attribute(path + "/hca_type").value_or("");
  if (type.starts_with("MT")) return parse_number<std::uint16_t>(std::string_view(type).substr(2));
  return std::nullopt;
}

LocalPort read_port(const std::string& path, PortNumber number) {
  LocalPort port{.number = number, .path = path};
  if (const auto layer = read_attribute(path + "/link_layer")) {
    port.link_layer = from_word<LinkLayer>(*layer).value_or(LinkLayer::unknown);
  }
  port.link.is_ethernet = port.link_layer == LinkLayer::ethernet;
  port.address = {.port_guid = read_port_guid(path),
                  .lid = assigned_lid(read_number<std::uint32_t>(path + "/lid").value_or(0)),
                  .lmc = read_number<std::uint8_t>(path + "/lid_mask_count"),
                  .sm_lid = assigned_lid(read_number<std::uint32_t>(path + "/sm_lid").value_or(0))};
  if (const auto mask = read_number<std::uint32_t>(path + "/cap_mask")) port.address.capabilities = {.mask = *mask};
  port.link.state = port_state_from(read_number<unsigned>(path + "/state").value_or(0));
  port.link.physical_state = physical_state_from(read_number<unsigned>(path + "/phys_state").value_or(0));
  if (port.link.state != PortState::down) {
    const ReportedRate rate = read_rate(path + "/rate");
    port.link.width = rate.width;
    port.link.speed = rate.speed;
    port.link.written_rate = rate.written;
  }
  return port;
}

LocalAdapter read_adapter(const std::string& path, const std::string& name) {
  LocalAdapter adapter{.name = printable(name),
                       .path = path,
                       .guid = read_guid(path + "/node_guid"),
                       .system_guid = read_guid(path + "/sys_image_guid"),
                       .description = read_attribute(path + "/node_desc"),
                       .firmware_version = read_attribute(path + "/fw_ver"),
                       .board_id = read_attribute(path + "/board_id"),
                       .device_id = read_device_id(path),
                       .is_virtual_function = folder_exists(path + "/device/physfn"),
                       .pci_address = link_target_name(path + "/device")};
  for (const std::string& entry : list_folder(path + "/ports")) {
    if (const auto number = parse_number<PortNumber>(entry)) {
      adapter.ports.push_back(read_port(fmt::format("{}/ports/{}", path, entry), *number));
    }
  }
  return adapter;
}

void find_mad_devices(const std::string& folder, std::vector<LocalAdapter>& adapters) {
  for (const std::string& device : list_folder(folder)) {
    if (!device.starts_with("umad")) continue;
    const std::string path = fmt::format("{}/{}", folder, device);
    const auto adapter = std::ranges::find(adapters, read_attribute(path + "/ibdev").value_or(""), &LocalAdapter::name);
    if (adapter == adapters.end()) continue;
    const auto number = read_number<PortNumber>(path + "/port");
    for (LocalPort& port : adapter->ports) {
      if (port.number == number) port.mad_device = device;
    }
  }
}

}  // namespace

std::optional<std::string> LocalAdapter::pci_slot() const {
  return pci_address ? std::optional(pci_address->substr(0, pci_address->rfind('.'))) : std::nullopt;
}

std::vector<LocalAdapter> read_local_adapters(const std::string& sysfs, std::span<const LocalAdapter> earlier) {
  const std::string folder = sysfs + "/class/infiniband";
  std::vector<LocalAdapter> adapters;
  for (const std::string& name : list_folder(folder)) {
    adapters.push_back(read_adapter(fmt::format("{}/{}", folder, name), name));
  }
  find_mad_devices(sysfs + "/class/infiniband_mad", adapters);
  assign_port_roles(adapters, earlier);
  return adapters;
}

bool has_mad_interface(const std::string& sysfs) {
  return read_attribute(sysfs + "/class/infiniband_mad/abi_version").has_value();
}

std::optional<std::uint16_t> read_pkey(const LocalPort& port, std::size_t index) {
  return read_number<std::uint16_t>(fmt::format("{}/pkeys/{}", port.path, index));
}

std::vector<std::uint16_t> read_pkeys(const LocalPort& port) {
  std::vector<std::uint16_t> pkeys;
  while (const auto pkey = read_pkey(port, pkeys.size())) pkeys.push_back(*pkey);
  return pkeys;
}

}  // namespace fabric_inspect::host
