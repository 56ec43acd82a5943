// This machine's RDMA devices, as sysfs shows them to any user.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/sysfs.hpp"
#include "model/port.hpp"

namespace fabric_inspect::host {

enum class LinkLayer : std::uint8_t { infiniband, ethernet, unknown };
constexpr auto words_of(LinkLayer) { return words("InfiniBand", "Ethernet", "Unknown"); }

struct LocalPort {
  PortNumber number = 0;
  std::string path;  // its folder in sysfs
  LinkLayer link_layer = LinkLayer::infiniband;
  Address address;
  LinkEnd link;
  std::optional<std::string> mad_device;  // such as "umad0"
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
};

std::vector<LocalAdapter> read_local_adapters(const std::string& sysfs = kSysfsRoot);

/// Whether the kernel offers MAD devices at all, which is the work of the module ib_umad.
bool has_mad_interface(const std::string& sysfs = kSysfsRoot);

/// The port's P_Key table, by index.
std::vector<std::uint16_t> read_pkeys(const LocalPort& port);

}  // namespace fabric_inspect::host
