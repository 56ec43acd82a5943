// What decides a packet's way and lane beside the unicast forwarding table.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "model/ids.hpp"

namespace fabric_inspect {

inline constexpr std::uint16_t kFirstMulticastLid = 0xC000;

/// A MulticastForwardingTable: the ports of each multicast LID that has any, in order. Port 0 is the switch itself.
using MulticastTable = std::map<Lid, std::vector<PortNumber>>;

struct AdaptiveRouting {
  bool is_supported = false;
  bool is_on = false;
  std::uint16_t service_levels = 0;  // a bit for each SL that it is on for
  bool has_private_tables = false;   // then a route depends on the entry port and the SL

  friend bool operator==(const AdaptiveRouting&, const AdaptiveRouting&) = default;
};

using ServiceLevel = std::uint8_t;
using VirtualLane = std::uint8_t;
/// Data that is mapped to this lane is dropped.
inline constexpr VirtualLane kManagementLane = 15;

/// An SLtoVLMappingTable.
using LaneTable = std::array<VirtualLane, 16>;
/// Those of a switch that were read, by entry port and exit port.
using LaneTables = std::map<std::pair<PortNumber, PortNumber>, LaneTable>;

/// The SLs that the subnet administrator gave, by source and destination LID. A multicast group's source is 0.
using ServiceLevels = std::map<std::pair<Lid, Lid>, ServiceLevel>;

}  // namespace fabric_inspect
