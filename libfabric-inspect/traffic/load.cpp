#include "traffic/load.hpp"

#include <algorithm>

#include "model/devices.hpp"

namespace fabric_inspect::traffic {
namespace {

/// A tick lasts Tick + 1 bytes: of the whole port on Quantum, of each lane on SwitchX and Switch-IB.
enum class WaitUnit : std::uint8_t { unknown, port_bytes, lane_bytes };

WaitUnit wait_unit(const Node& node) {
  constexpr std::uint16_t switchx = 0xC738, quantum = 0xD2F0;
  if (!node.is_switch() || !node.device_id || find_model(node.vendor_id.value_or(0), *node.device_id) == nullptr) {
    return WaitUnit::unknown;
  }
  if (*node.device_id >= quantum) return WaitUnit::port_bytes;
  return *node.device_id >= switchx ? WaitUnit::lane_bytes : WaitUnit::unknown;
}

}  // namespace

bool has_known_wait_unit(const Node& node) { return wait_unit(node) != WaitUnit::unknown; }

PortLoad port_load(const Node& node, const LinkEnd& link, const CounterReading& before, const CounterReading& after) {
  const double seconds = to_seconds(after.read_at - before.read_at);
  const auto rate_of = [&](Counter counter, double unit) -> std::optional<float> {
    const auto risen = exact_rise(before.values, after.values, counter);
    if (!risen || seconds <= 0) return std::nullopt;
    return static_cast<float>(static_cast<double>(*risen) * unit / seconds);
  };
  PortLoad load{rate_of(Counter::tx_data, kBytesPerDataUnit), rate_of(Counter::rx_data, kBytesPerDataUnit),
                rate_of(Counter::xmit_wait, 1)};
  if (!after.tick || !load.wait_ticks_per_second || !link.rate()) return load;
  if (const WaitUnit unit = wait_unit(node); unit != WaitUnit::unknown) {
    const double bytes_a_tick = (*after.tick + 1.0) * (unit == WaitUnit::lane_bytes ? lanes(*link.width) : 1);
    load.stalled_share = static_cast<float>(*utilisation(*load.wait_ticks_per_second * bytes_a_tick, link));
  }
  return load;
}

std::optional<double> utilisation(std::optional<double> bytes_per_second, const LinkEnd& link) {
  if (!bytes_per_second || !link.rate()) return std::nullopt;
  return std::min(1.0, *bytes_per_second / data_bytes_per_second(*link.rate()));
}

}  // namespace fabric_inspect::traffic
