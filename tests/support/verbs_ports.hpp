// Ports as real adapters describe them, which Soft-RoCE cannot.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "verbs/port.hpp"

namespace fabric_inspect::test {

inline constexpr std::uint64_t kDefaultSubnet = 0xfe80'0000'0000'0000;

/// An HDR port in the default partition.
inline verbs::DevicePort infiniband_port(std::string device, std::uint16_t lid) {
  return {.name = {std::move(device), 1},
          .link_layer = host::LinkLayer::infiniband,
          .state = PortState::active,
          .lid = lid,
          .mtu = 4096,
          .bytes_per_second = 25e9,
          .largest_message = 1U << 30,
          .reads_issued = 16,
          .reads_served = 16,
          .gids = {{0, verbs::GidType::infiniband, {kDefaultSubnet, 0xb859'9f03'0000'0000 + lid}}},
          .pkeys = {0xffff}};
}

inline verbs::GidBits ipv4_gid(std::uint32_t address) { return {0, 0xffff'0000'0000U | address}; }

/// With ConnectX's table: the link-local address, then the IPv4 one, each as RoCE v1 and v2.
inline verbs::DevicePort roce_port(std::string device, std::uint32_t address) {
  using enum verbs::GidType;
  verbs::DevicePort port = infiniband_port(std::move(device), 0);
  port.link_layer = host::LinkLayer::ethernet;
  port.mtu = 1024;
  const verbs::GidBits link_local{kDefaultSubnet, address};
  port.gids = {{0, roce_v1, link_local},
               {1, roce_v2, link_local},
               {2, roce_v1, ipv4_gid(address)},
               {3, roce_v2, ipv4_gid(address)}};
  return port;
}

}  // namespace fabric_inspect::test
