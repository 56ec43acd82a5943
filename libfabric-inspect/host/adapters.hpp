// This machine's RDMA devices, as sysfs shows them to any user.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/sysfs.hpp"
#include "model/counters.hpp"
#include "model/port.hpp"
#include "model/reading.hpp"

namespace fabric_inspect::host {

enum class LinkLayer : std::uint8_t { infiniband, ethernet, unknown };
constexpr auto words_of(LinkLayer) { return words("InfiniBand", "Ethernet", "Unknown"); }

/// What a port is for. Every tool goes by this, since all but Ethernet ports call themselves InfiniBand.
enum class PortRole : std::uint8_t {
  fabric,
  virtual_function,  // on the fabric too, but without management packets or a PCIe link of its own
  smi,               // a plane of another device's port, which serves only SMPs
  nvlink_bridge,     // manages the NVSwitches of a B200 or B300 board, in a subnet of its own
  omni_path,
  ethernet,
  other,
};
constexpr auto words_of(PortRole) {
  return words("fabric", "virtual_function", "smi", "nvlink_bridge", "omni_path", "ethernet", "other");
}

/// Follows "mlx5_0 port 1 is": "Omni-Path", "the NVLink management bridge".
std::string_view describe(PortRole role);

struct LocalPort {
  PortNumber number = 0;
  std::string path;  // its folder in sysfs
  LinkLayer link_layer = LinkLayer::infiniband;
  Address address;
  LinkEnd link;
  std::optional<std::string> mad_device;  // such as "umad0"
  PortRole role = PortRole::fabric;
  Reading<CounterReading> counters;  // only in a host's facts
  Reading<Gauges> driver_counters;   // the same

  bool is_on_fabric() const { return role == PortRole::fabric || role == PortRole::virtual_function; }
  /// Whether jobs could send their data through it.
  bool carries_data() const { return role != PortRole::smi && role != PortRole::nvlink_bridge; }
  bool serves_smps() const {
    return !address.capabilities || (address.capabilities->mask & capability::kSmDisabled) == 0;
  }
};

struct LocalAdapter {
  std::string name;  // such as "mlx5_0"
  std::string path;  // its folder in sysfs
  std::optional<Guid> guid;
  std::optional<Guid> system_guid;
  std::optional<std::string> description;
  std::optional<std::string> firmware_version;  // its form depends on the driver
  std::optional<std::string> board_id;          // the PSID
  std::optional<std::uint16_t> device_id;
  bool is_virtual_function = false;
  std::vector<LocalPort> ports;
  std::optional<std::string> pci_address;  // such as "0000:41:00.1"

  bool has_port(PortRole role) const { return std::ranges::count(ports, role, &LocalPort::role) > 0; }
  /// The address without its function: all functions in one slot share a PCIe link.
  std::optional<std::string> pci_slot() const;
};

/// `earlier` is the last result, which spares a monitor the slow parts.
std::vector<LocalAdapter> read_local_adapters(const std::string& sysfs = kSysfsRoot,
                                              std::span<const LocalAdapter> earlier = {});

/// Whether the kernel offers MAD devices at all, which is the work of the module ib_umad.
bool has_mad_interface(const std::string& sysfs = kSysfsRoot);

/// One slot of the port's P_Key table. Each read is a command to the firmware.
std::optional<std::uint16_t> read_pkey(const LocalPort& port, std::size_t index);
/// The whole table, by index.
std::vector<std::uint16_t> read_pkeys(const LocalPort& port);

}  // namespace fabric_inspect::host
