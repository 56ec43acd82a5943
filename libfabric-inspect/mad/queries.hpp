// The closed lists of what may be asked with a payload. A Get of a register can clear counters, and a read of a
// module's memory can clear its latched flags, so no caller writes a payload's bytes.
#pragma once

#include <array>
#include <cstdint>

#include "mad/wire.hpp"

namespace fabric_inspect::mad {

/// A register with its group or page.
enum class Register : std::uint8_t {
  // Of a port.
  port_number,     // PLIB
  lane_map,        // PMLP
  operation,       // PDDR page 0
  status,          // PDDR page 1
  status_rest,     // its second block
  module,          // PDDR page 3, with optical power in microwatts where the firmware can
  module_in_dbm,   // the same in whole dBm
  link_down,       // PDDR page 6
  error_counts,    // PPCNT group 0x16
  retransmission,  // PPCNT group 0x22
  histogram,       // PPCNT group 0x23
  histogram_bins,  // PPHCR
  // Of a tachometer.
  fan_speed,   // MFSM
  fan_limits,  // MFSL
  // Of the device.
  temperature,  // MTMP, of the chip's hottest point
  fans,         // MFCR
  fan_alarms,   // FORE
  supplies,     // MSPS
  identity,     // MSGI
};

struct RegisterQuery {
  /// A switch chip's own numbers for its ports are not those of InfiniBand.
  enum class Numbering : bool { local, infiniband };

  Register which;
  std::uint16_t index = 0;  // the port or the tachometer; other registers ignore it
  Numbering numbering = Numbering::local;

  friend auto operator<=>(const RegisterQuery&, const RegisterQuery&) = default;
};

/// To PPCNT this port is every port, so it is never sent.
inline constexpr std::uint16_t kAllPorts = 255;
inline constexpr std::uint16_t kHighestLocalPort = 1023;

/// A register follows a block number, in blocks of this size.
inline constexpr std::size_t kRegisterOffset = 4;
using RegisterBlock = std::array<std::uint8_t, 220>;

std::uint16_t register_id(Register which);
/// Into an attribute that is all zero.
void encode_query(const RegisterQuery& query, MutableBytes attribute);
/// Devices need not echo the index fields, but one that names another port, group or page has answered something else.
bool fits_query(const RegisterQuery& query, const RegisterBlock& answer);

/// The parts of an SFF-8636 module's memory that CableInfo may read. The latched flags, 3 to 21, lie in none.
enum class MemoryRange : std::uint8_t { identifier, monitors, vendor, serial, supply_limits, lane_limits };

struct MemorySpan {
  std::uint8_t page;
  std::uint8_t address;
  std::uint8_t size;
};

inline constexpr std::size_t kCableDataOffset = 16;

MemorySpan span_of(MemoryRange range);
void encode_query(MemoryRange range, MutableBytes attribute);

}  // namespace fabric_inspect::mad
