// Choosing how two hosts talk, as a pure function of their ports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "verbs/port.hpp"

namespace fabric_inspect::verbs {

struct RouteEnd {
  PortName port;
  std::uint16_t lid = 0;
  Gid gid;
  std::uint16_t pkey_index = 0;
};

struct AddressVector {
  RouteEnd near;
  RouteEnd far;
  host::LinkLayer link_layer = host::LinkLayer::infiniband;
  bool is_global = false;  // whether packets carry GIDs
  unsigned mtu = 0;
  std::uint8_t service_level = 0;
  std::optional<std::uint8_t> traffic_class;  // under RoCE v2, IP's DSCP and ECN bits
  std::uint16_t pkey = 0;
  std::uint8_t reads_in_flight = 0;
  std::uint8_t ack_timeout = 0;  // 4.096 us times 2 to this power
  std::uint32_t largest_message = 0;
  std::optional<double> bytes_per_second;  // of the slower link
};

/// One end's usable ports.
struct Side {
  std::string host;  // for messages
  std::vector<DevicePort> ports;
  std::optional<GidBits> control_address;  // of the TCP connection, which shows an address that is known to work
};

struct RouteWish {
  PortWish near;
  PortWish far;
  std::optional<unsigned> mtu;
  std::uint8_t service_level = 0;
  std::optional<std::uint16_t> pkey;
  std::optional<std::uint8_t> traffic_class;
};

/// The best pair of ports and GIDs. The adapter runs out of retries within `timeout`. Throws Failure.
AddressVector choose_route(Side near, Side far, const RouteWish& wish, Duration timeout);

/// The route as the other end sees it.
AddressVector reversed(AddressVector route);

/// Whether a route that a stranger chose starts at one of these ports and stays within its limits.
bool starts_at_one_of(const AddressVector& route, const std::vector<DevicePort>& ports);

bool is_mtu(unsigned bytes);

}  // namespace fabric_inspect::verbs
