// A port's module, from PDDR's page 3 or from the memory of an SFF-8636 module.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "mad/queries.hpp"
#include "model/gauges.hpp"

namespace fabric_inspect::mad {

/// The module's lanes that one lane of a port uses. A twin module has eight, for two ports.
struct ModuleLane {
  unsigned tx;
  unsigned rx;
};
using LaneMap = std::vector<ModuleLane>;

/// From PMLP. Empty where that makes no sense.
LaneMap decode_lane_map(const RegisterBlock& block);
LaneMap first_lanes(unsigned count);

enum class PowerUnit : bool { whole_dbm, microwatts };

/// What the page says of itself, before the rest can be decoded.
struct ModuleOutline {
  bool is_plugged = false;
  bool has_lane_monitors = false;
  bool has_eight_lanes = false;
  bool states_power_limits = false;
};

ModuleOutline outline_of_module(const RegisterBlock& page);
/// Old firmware ignores the wish for microwatts, which shows when the page is asked for both ways.
PowerUnit power_unit(const RegisterBlock& asked_in_microwatts, const RegisterBlock& asked_in_dbm);
/// Without lanes their readings are left out, and without the unit those of power.
Gauges decode_module(const RegisterBlock& page, std::optional<PowerUnit> unit, const LaneMap& lanes);

/// As far as it was read; the rest is 0.
class Sff8636Memory {
 public:
  /// From a CableInfo attribute.
  void store(MemoryRange range, Bytes attribute);

  // These need MemoryRange::identifier.
  bool is_sff8636() const;
  /// The ranges that are left to read.
  std::vector<MemoryRange> ranges() const;

  Gauges decode(const LaneMap& lanes) const;

 private:
  std::array<std::uint8_t, 256> page0_{}, page3_{};
};

}  // namespace fabric_inspect::mad
