// How hard a port works, from the rise of its counters.
#pragma once

#include <cstdint>
#include <optional>

#include "model/counters.hpp"
#include "model/node.hpp"

namespace fabric_inspect::traffic {

/// Each is unknown where its counter is absent, saturated or was reset.
struct PortLoad {
  std::optional<float> tx_bytes_per_second;
  std::optional<float> rx_bytes_per_second;
  std::optional<float> wait_ticks_per_second;
  std::optional<float> stalled_share;  // of the time; known only where the unit of PortXmitWait is
};

/// Whether the device's Tick says how long PortXmitWait's ticks are. For adapters no source does.
bool has_known_wait_unit(const Node& node);

PortLoad port_load(const Node& node, const LinkEnd& link, const CounterReading& before, const CounterReading& after);

/// A share of the link's data rate.
std::optional<double> utilisation(std::optional<double> bytes_per_second, const LinkEnd& link);

}  // namespace fabric_inspect::traffic
