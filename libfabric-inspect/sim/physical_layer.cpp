#include "sim/physical_layer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/subnet.hpp"

namespace fabric_inspect::sim {

namespace {

/// From 0 to 1, and always the same.
double scatter(PortRef port, unsigned which) {
  std::uint64_t bits = (std::uint64_t{port.node} << 16 | port.port << 8U | which) + 1;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 29) * 0x9E37'79B9'7F4A'7C15;
  return std::ldexp(static_cast<double>(bits >> 32), -32);
}

Speed best_speed(const Node& node) {
  if (node.ports.empty()) return Speed::sdr;
  const LinkEnd& link = node.ports.front().link;
  return link.speeds_supported.best().value_or(link.speed.value_or(Speed::sdr));
}

std::string serial_of(std::string_view factory, PortRef cage) {
  return fmt::format("MT24{}{:08}", factory, cage.node * 256 + cage.port);
}

}  // namespace

Signal::Signal(LinkRate rate, const Rates& rates, Instant cleared_at) : rate_(rate), rates_(rates), since_(cleared_at) {
  constexpr std::uint16_t none = 0, low_latency = 3, rs544_with_retransmission = 12;
  fec = rate.speed >= Speed::hdr ? rs544_with_retransmission : rate.speed == Speed::edr ? low_latency : none;
}

void Signal::change(const Rates& rates, Instant now) {
  earlier_ = counts(now);
  since_ = now;
  rates_ = rates;
}

void Signal::clear(Instant now) {
  earlier_ = {};
  since_ = now;
}

Signal::Counts Signal::counts(Instant now) const {
  constexpr double bits_in_a_block = 5440;
  Counts counts = earlier_;
  const double seconds = to_seconds(now - since_), bits = seconds * 8 * data_bytes_per_second(rate_) * 17 / 16;
  const unsigned width = std::min(lanes(rate_.width), 4U);
  counts.seconds += seconds;
  counts.bits += bits;
  counts.effective_errors += bits * rates_.effective_ber;
  counts.symbol_errors += bits * rates_.symbol_ber;
  double errors = 0;
  for (unsigned lane = 0; lane < width; ++lane) {
    counts.lane_errors[lane] += bits / width * rates_.lane_ber[lane];
    errors += bits / width * rates_.lane_ber[lane];
  }
  const double spoilt = errors * (1 - rates_.burst);
  counts.blocks_by_errors[0] += std::max(0.0, bits / bits_in_a_block - spoilt);
  for (unsigned bin = 1; bin < counts.blocks_by_errors.size(); ++bin) {
    counts.blocks_by_errors[bin] += spoilt * (1 - rates_.burst) * std::pow(rates_.burst, bin - 1);
  }
  return counts;
}

PhysicalLayer::PhysicalLayer(Subnet& subnet) : subnet_(subnet), start_(subnet.clock().now()) {}

bool PhysicalLayer::has_twin_cages(NodeIndex node) const {
  return subnet_.truth().nodes[node].is_switch() && best_speed(subnet_.truth().nodes[node]) >= Speed::ndr;
}

unsigned PhysicalLayer::first_lane(PortRef port) const {
  return has_twin_cages(port.node) && port.port % 2 == 0 ? 4 : 0;
}

PortRef PhysicalLayer::cage_of(PortRef port) const {
  return {port.node, static_cast<PortNumber>(port.port - first_lane(port) / 4)};
}

std::optional<PortRef> PhysicalLayer::first_peer(PortRef cage) const {
  for (unsigned half = 0; half < (has_twin_cages(cage.node) ? 2U : 1U); ++half) {
    const PortRef port{cage.node, static_cast<PortNumber>(cage.port + half)};
    const std::optional<PortRef> peer = subnet_.cabled_peer(port);
    if (peer && !subnet_.truth().is_internal({port, *peer})) return peer;
  }
  return std::nullopt;
}

/// NDR has a transceiver at each end, and reaches older adapters by splitters. Before it, hosts had copper.
std::optional<Module> PhysicalLayer::usual_module(PortRef cage) const {
  const std::optional<PortRef> peer = first_peer(cage);
  if (!peer) return std::nullopt;
  const Fabric& truth = subnet_.truth();
  const auto is_current = [&](PortRef end) { return best_speed(truth.node(end)) >= Speed::ndr; };
  const bool is_twin = has_twin_cages(cage.node), is_branch = !is_current(cage) && has_twin_cages(peer->node);

  Module module{.is_cmis = is_current(cage),
                .vendor = "NVIDIA",
                .firmware = {46, 130, 23},
                .celsius = std::round(42 + 14 * scatter(cage, 0)),
                .volts = 3.27};
  if (is_branch ? is_current(*first_peer(cage_of(*peer))) : is_current(cage) && is_current(*peer)) {
    module.part = is_twin ? "MMA4Z00-NS" : "MMA4Z00-NS400";
    module.serial = serial_of("FT", cage);
  } else if (is_twin || is_branch) {
    module.kind = ModuleKind::active_cable;
    module.part = "MFA7U10-H010";
    module.serial = is_twin ? serial_of("VS", cage)
                            : fmt::format("{}-{}", serial_of("VS", cage_of(*peer)), 1 + first_lane(*peer) / 4);
    module.metres = 10;
  } else {
    const bool joins_switches = truth.node(cage).is_switch() && truth.node(*peer).is_switch();
    module.kind = joins_switches ? ModuleKind::active_cable : ModuleKind::passive_copper;
    module.vendor = "Mellanox";
    module.part = joins_switches ? "MFS1S00-H020V" : "MCP1650-H002E26";
    module.serial = serial_of("VS", std::min(cage, *peer));
    module.metres = joins_switches ? 20 : 2;
  }
  for (unsigned lane = 0; lane < (is_twin ? 8U : 4U); ++lane) {
    module.lanes.push_back(
        {std::round(1350 + 200 * scatter(cage, 1 + lane)), std::round(1000 + 200 * scatter(cage, 10 + lane)), 7.5});
  }
  return module;
}

std::optional<Module>& PhysicalLayer::module(PortRef port) {
  const PortRef cage = cage_of(port);
  if (const auto known = modules_.find(cage); known != modules_.end()) return known->second;
  return modules_[cage] = usual_module(cage);
}

Signal& PhysicalLayer::signal(PortRef port) {
  if (const auto known = signals_.find(port); known != signals_.end()) return known->second;
  const LinkEnd& link = subnet_.truth().port(port).link;
  const LinkRate rate = link.rate().value_or(best_of(link.widths_enabled, link.speeds_enabled).value_or(LinkRate{}));
  // From HDR on, a sound link has errors for FEC to correct: 4e-9 is the median of a real fabric.
  const double usual = rate.speed >= Speed::hdr ? 4e-9 * std::pow(10, 2 * scatter(port, 20) - 1) : 0;
  Signal::Rates rates;
  for (unsigned lane = 0; lane < rates.lane_ber.size(); ++lane)
    rates.lane_ber[lane] = usual * (0.4 + 1.2 * scatter(port, 21 + lane));
  return signals_.try_emplace(port, rate, rates, start_ - std::chrono::days(9)).first->second;
}

Chassis& PhysicalLayer::chassis(NodeIndex node) {
  const auto [found, is_new] = chassis_.try_emplace(node);
  Chassis& chassis = found->second;
  if (!is_new) return chassis;
  const Node& device = subnet_.truth().nodes[node];
  chassis.celsius = std::round(48 + 14 * scatter({node, 0}, 0));
  for (unsigned fan = 0; device.is_switch() && fan < 12; ++fan) {
    chassis.fan_rpm.push_back(std::round((fan % 2 == 0 ? 9800 : 8600) + 300 * scatter({node, 0}, 1 + fan)));
  }
  chassis.announces_registers = best_speed(device) >= Speed::hdr;
  if (best_speed(device) >= Speed::edr) chassis.announces_cable_info = true;
  return chassis;
}

unsigned PhysicalLayer::local_port(PortRef port) {
  const unsigned ports = subnet_.truth().node(port).ports.back().number;
  const unsigned local = chassis(port.node).local_ports_for_each * ((port.port - 1U + ports / 4) % ports) + 1;
  return local == 255 ? 256 : local;
}

}  // namespace fabric_inspect::sim
