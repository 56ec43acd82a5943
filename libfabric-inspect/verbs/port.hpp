// A port as verbs see it: plain values, which can also describe a port of another host.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/adapters.hpp"

namespace fabric_inspect::verbs {

/// 128 bits in the host's byte order: a GID, which under RoCE is an IP address.
struct GidBits {
  std::uint64_t prefix = 0;
  std::uint64_t interface_id = 0;
  friend bool operator==(GidBits, GidBits) = default;

  static GidBits from_bytes(const std::uint8_t* sixteen);
  void to_bytes(std::uint8_t* sixteen) const;
  bool is_ipv4() const { return prefix == 0 && interface_id >> 32 == 0xffff; }
  bool is_link_local() const { return prefix >> 54 == 0xfe80 >> 6; }
};

/// "192.0.2.1" or "fe80::2:c903:0:1001".
std::string to_string(GidBits bits);

enum class GidType : std::uint8_t { infiniband, roce_v1, roce_v2 };
constexpr auto words_of(GidType) { return words("InfiniBand", "RoCE v1", "RoCE v2"); }

struct Gid {
  std::uint8_t index = 0;
  GidType type = GidType::infiniband;
  GidBits bits;
  friend bool operator==(const Gid&, const Gid&) = default;
};

struct PortName {
  std::string device;
  PortNumber number = 1;
  friend auto operator<=>(const PortName&, const PortName&) = default;
};

/// "mlx5_0:1", as UCX and NCCL write it.
std::string to_string(const PortName& name);

struct DevicePort {
  PortName name;
  host::LinkLayer link_layer = host::LinkLayer::infiniband;
  std::optional<PortState> state;
  std::uint16_t lid = 0;
  unsigned mtu = 0;
  std::optional<double> bytes_per_second;  // the link's data rate
  bool needs_global_route = false;         // as virtual functions do
  std::uint32_t largest_message = 0;
  std::uint8_t reads_issued = 0;  // at once, on one queue pair
  std::uint8_t reads_served = 0;
  std::vector<Gid> gids;
  std::vector<std::uint16_t> pkeys;  // by index

  bool is_active() const { return state == PortState::active; }
};

/// What the user said about one end.
struct PortWish {
  std::optional<std::string> device;
  std::optional<PortNumber> number;
  std::optional<std::uint8_t> gid_index;
};

/// The active ports that the wish allows, with only the GIDs that it allows. Throws a Failure where none is left,
/// in which `host` is "this host" or a name.
std::vector<DevicePort> usable_ports(std::vector<DevicePort> ports, const PortWish& wish, const std::string& host);

}  // namespace fabric_inspect::verbs
