// What lies below the links of a simulated subnet: modules, error rates, fans, and the firmware that tells of them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/fabric.hpp"
#include "model/physical.hpp"

namespace fabric_inspect::sim {

class Subnet;

struct Module {
  struct Lane {
    double tx_microwatts = 0;
    double rx_microwatts = 0;  // while the link is up
    double bias_milliamperes = 0;
  };
  /// Low alarm, low warning, high warning, high alarm. Every module has the same.
  using Limits = std::array<double, 4>;
  static constexpr Limits kCelsius{-10, 0, 70, 80}, kVolts{3.1, 3.2, 3.4, 3.5}, kRxMicrowatts{145, 229, 2512, 3981},
      kTxMicrowatts{219, 347, 2512, 3981}, kBiasMilliamperes{5, 6, 10, 11};

  bool is_optical() const { return !is_copper(kind); }

  ModuleKind kind = ModuleKind::transceiver;
  bool is_cmis = false;  // an OSFP module; else a QSFP28 of SFF-8636
  std::string vendor, part, serial;
  FirmwareVersion firmware;
  double metres = 0, celsius = 0, volts = 0;
  std::vector<Lane> lanes;
};

/// What a port's receiver counts.
class Signal {
 public:
  struct Rates {
    std::array<double, 4> lane_ber{};
    double effective_ber = 0;
    double symbol_ber = 0;
    double burst = 0.004;  // the chance that one more error follows in the same FEC block
  };
  struct Counts {
    double seconds = 0, bits = 0, effective_errors = 0, symbol_errors = 0;
    std::array<double, 4> lane_errors{};
    std::array<double, 16> blocks_by_errors{};
  };

  Signal(LinkRate rate, const Rates& rates, Instant cleared_at);

  const Rates& rates() const { return rates_; }
  /// As if it had always been so.
  void set(const Rates& rates) { rates_ = rates; }
  /// From now on.
  void change(const Rates& rates, Instant now);
  void clear(Instant now);
  Counts counts(Instant now) const;

  std::uint16_t fec;  // PDDR's code
  /// Of the last link-down: the reason, and 1 where this end began it or 2 where the other did.
  std::uint8_t down_reason = 0, down_side = 0;
  std::string status_text;  // while it is down; else the usual one

 private:
  LinkRate rate_;
  Rates rates_;
  Counts earlier_;
  Instant since_;
};

/// A device's health, and how its firmware departs from that of a current one.
struct Chassis {
  static constexpr double kLimitCelsius = 105, kLowestRpm = 4000, kHighestRpm = 26'000;

  double celsius = 0;
  std::vector<double> fan_rpm;  // from tachometer 1
  std::array<bool, 2> are_supplies_sound{true, true};

  bool announces_registers = true;
  std::optional<bool> announces_cable_info;  // empty for firmware that is older than the mask
  std::set<std::uint16_t> missing_registers, ignored_registers;
  std::optional<std::uint16_t> refuses_with;  // a status, for every register
  bool takes_every_port_for_local = false;
  bool knows_microwatts = true;
  bool counts_effective_errors = true;
  unsigned local_ports_for_each = 2;

  std::uint64_t register_gets = 0, cable_info_gets = 0;
};

/// Everything is sound, and differs a little from its neighbours, until somebody changes it.
class PhysicalLayer {
 public:
  explicit PhysicalLayer(Subnet& subnet);

  /// Empty for an empty cage. The two ports of an NDR switch's cage share one.
  std::optional<Module>& module(PortRef port);
  /// The first of the four lanes that the port has of it.
  unsigned first_lane(PortRef port) const;
  Module::Lane& lane(PortRef port, unsigned lane) { return module(port)->lanes.at(first_lane(port) + lane); }
  Signal& signal(PortRef port);
  Chassis& chassis(NodeIndex node);

  /// A switch's own numbers for its ports are in another order, and have gaps.
  unsigned local_port(PortRef port);

 private:
  bool has_twin_cages(NodeIndex node) const;
  PortRef cage_of(PortRef port) const;
  std::optional<PortRef> first_peer(PortRef cage) const;
  std::optional<Module> usual_module(PortRef cage) const;

  Subnet& subnet_;
  Instant start_;
  std::map<PortRef, std::optional<Module>> modules_;  // by the cage's first port
  std::map<PortRef, Signal> signals_;
  std::map<NodeIndex, Chassis> chassis_;
};

}  // namespace fabric_inspect::sim
