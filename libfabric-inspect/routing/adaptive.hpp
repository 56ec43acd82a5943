#pragma once

#include <cstdint>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::routing {

/// How far the forwarding tables tell where packets go. One switch decides for all, since any route may pass it.
enum class Adaptivity : std::uint8_t {
  unknown,  // some switch has not said, and none that has is on
  off,
  on,              // packets may take any shortest path
  private_tables,  // the tables that can be read are not those in use
};
constexpr auto words_of(Adaptivity) { return words("unknown", "off", "on", "private_tables"); }

Adaptivity adaptivity_of(const Fabric& fabric);

/// Whether every shortest path counts as used.
constexpr bool spreads_traffic(Adaptivity adaptivity) { return adaptivity >= Adaptivity::on; }

/// The sending port of each link between switches on any shortest path from one end to the other, nearest first.
std::vector<PortRef> shortest_path_exits(const Fabric& fabric, PortRef from, PortRef to);

}  // namespace fabric_inspect::routing
