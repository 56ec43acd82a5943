// The attributes of the performance class. The counters' own places are in the counter table.
#pragma once

#include <cstdint>
#include <optional>

#include "mad/request.hpp"
#include "model/counters.hpp"
#include "model/gauges.hpp"

namespace fabric_inspect::mad {

namespace class_port_info {
inline constexpr Field kCapabilityMask = bytes_at(2, 2);
inline constexpr Field kCapabilityMask2 = bytes_at(4, 4);  // its low five bits are RespTimeValue
inline constexpr unsigned kCapabilityMask2Shift = 5;
inline constexpr Field kRedirectServiceLevel = bits_at(25, 7, 4);
inline constexpr Field kRedirectLid = bytes_at(28, 2);
inline constexpr Field kRedirectQueuePair = bytes_at(33, 3);

inline constexpr unsigned kExtended = 0x0200;
inline constexpr unsigned kExtendedWithoutCasts = 0x0400;
inline constexpr unsigned kXmitWait = 0x1000;
inline constexpr unsigned kReedSolomon = 0x4000;
inline constexpr unsigned kQp1Dropped = 0x8000;
inline constexpr unsigned kAdditionalExtended = 0x2;  // in the second mask
}  // namespace class_port_info

inline constexpr Field kSamplesTick = bytes_at(2, 1);

constexpr Field error_detail(std::size_t number) { return bytes_at(4 + 2 * static_cast<unsigned>(number), 2); }

namespace port_info_extended {
inline constexpr Field kHasFec = bits_at(3, 0, 0);
inline constexpr Field kFecMode = bytes_at(4, 2);
}  // namespace port_info_extended

/// PortExtendedSpeedsCounters has two layouts.
namespace fec_counters {
inline constexpr unsigned kLanes = 12;
constexpr Field lane_corrected(unsigned lane) { return bytes_at(44 + 4 * lane, 4); }
constexpr Field lane_uncorrectable(unsigned lane) { return bytes_at(92 + 4 * lane, 4); }
inline constexpr Field kPortCorrected = bytes_at(140, 4);
inline constexpr Field kPortUncorrectable = bytes_at(144, 4);
}  // namespace fec_counters

/// What a device says that it counts.
struct CounterSupport {
  bool extended = false;         // 64 bits of data and packets
  bool extended_casts = false;   // and of unicast and multicast packets
  bool extended_errors = false;  // and of everything else, so that one MAD holds all
  bool xmit_wait = false;
  bool qp1_dropped = false;
  bool reed_solomon = false;

  constexpr bool counts(Counter counter) const {
    return (counter != Counter::xmit_wait || xmit_wait) && (counter != Counter::qp1_dropped || qp1_dropped);
  }
  constexpr bool is_in_basic(Counter counter) const { return info(counter).basic_bits != 0 && counts(counter); }
  constexpr bool is_in_extended(Counter counter) const {
    const unsigned offset = info(counter).extended_byte;
    if (offset == 0 || !extended || !counts(counter)) return false;
    return offset < 40 || (offset < 72 ? extended_casts : extended_errors);
  }
};

CounterSupport decode_counter_support(Bytes class_port_info);

/// Nothing for a redirection by GID, which no known device uses.
std::optional<Destination> decode_redirection(Bytes class_port_info);

void decode_basic_counters(Bytes data, CounterSupport support, CounterValues& into);
/// Leaves out values just below 2^64, which real devices give in place of a count.
void decode_extended_counters(Bytes data, CounterSupport support, CounterValues& into);

/// PortInfoExtended's FECModeActive; nothing where the port does not say.
std::optional<std::uint16_t> decode_fec_mode(Bytes port_info_extended);

enum class FecLayout : std::uint8_t { none, per_lane, per_port };

/// How a port's FEC counters are laid out; `none` where it runs without FEC, or in a mode that we cannot read.
FecLayout fec_layout(std::uint16_t mode, const CounterSupport& support);
void decode_fec_counters(Bytes data, FecLayout layout, CounterValues& into);

Gauges decode_error_details(Bytes data);

}  // namespace fabric_inspect::mad
