// The one table of port counters. Decoding, the simulator, JSON, sysfs and the dashboard all read it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "base/words.hpp"

namespace fabric_inspect {

/// Recordings store these by number: add at the end.
enum class Counter : std::uint8_t {
  tx_data,
  rx_data,
  tx_packets,
  rx_packets,
  tx_unicast_packets,
  rx_unicast_packets,
  tx_multicast_packets,
  rx_multicast_packets,
  symbol_errors,
  link_error_recoveries,
  link_downed,
  rcv_errors,
  rcv_remote_physical_errors,
  rcv_switch_relay_errors,
  xmit_discards,
  xmit_constraint_errors,
  rcv_constraint_errors,
  local_link_integrity_errors,
  excessive_buffer_overruns,
  vl15_dropped,
  xmit_wait,
  qp1_dropped,
  fec_corrected_blocks,
  fec_uncorrectable_blocks,
};
inline constexpr std::size_t kCounterCount = 24;

/// The data counters tick once for every four bytes, whatever the link's width.
inline constexpr unsigned kBytesPerDataUnit = 4;

enum class CounterRole : std::uint8_t {
  traffic,
  link_error,  // this cable, or one of its two ends, is at fault
  drop,        // packets were lost here for a reason that may lie elsewhere
  congestion,
  correction,  // normal on a link with FEC; it only ranks the link against its peers
};

struct CounterInfo {
  std::string_view key;   // in JSON
  std::string_view name;  // in the specification
  CounterRole role;
  std::uint16_t basic_bit;     // where it starts in PortCounters
  std::uint8_t basic_bits;     // 0 where PortCounters lacks it
  std::uint8_t extended_byte;  // where its 64 bits start in PortCountersExtended; 0 where that lacks it
  std::string_view sysfs_name;
  std::string_view meaning;
  std::string_view advice;  // what to do when it rises
};

extern const std::array<CounterInfo, kCounterCount> kCounterTable;

inline const CounterInfo& info(Counter counter) { return kCounterTable[static_cast<std::size_t>(counter)]; }
std::optional<Counter> counter_by_key(std::string_view key);

inline bool is_error(Counter counter) {
  return info(counter).role == CounterRole::link_error || info(counter).role == CounterRole::drop;
}

inline constexpr auto kCounters = [] {
  std::array<Counter, kCounterCount> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Counter>(i);
  return all;
}();

/// A port's counters, exactly as read. One that the device lacks is absent, not zero.
class CounterValues {
 public:
  bool has(Counter counter) const { return (present_ & bit(counter)) != 0; }
  std::optional<std::uint64_t> operator[](Counter counter) const {
    return has(counter) ? std::optional(values_[static_cast<std::size_t>(counter)]) : std::nullopt;
  }

  /// Counters stop at all ones. A full one means "at least this many, rate unknown".
  bool is_saturated(Counter counter) const { return (saturated_ & bit(counter)) != 0; }

  void set(Counter counter, std::uint64_t value, bool saturated = false) {
    values_[static_cast<std::size_t>(counter)] = value;
    present_ |= bit(counter);
    saturated_ = saturated ? saturated_ | bit(counter) : saturated_ & ~bit(counter);
  }

  /// Stores a value that was read from a field of so many bits.
  void set_from_field(Counter counter, std::uint64_t value, unsigned bits) {
    set(counter, value, value == ~std::uint64_t{0} >> (64 - bits));
  }

  /// Takes over every counter that `other` has.
  void add(const CounterValues& other) {
    for (const Counter counter : kCounters) {
      if (other.has(counter)) set(counter, *other[counter], other.is_saturated(counter));
    }
  }

  bool empty() const { return present_ == 0; }
  friend bool operator==(const CounterValues&, const CounterValues&) = default;

 private:
  static constexpr std::uint32_t bit(Counter counter) { return 1U << static_cast<unsigned>(counter); }

  std::array<std::uint64_t, kCounterCount> values_{};
  std::uint32_t present_ = 0;
  std::uint32_t saturated_ = 0;
};

/// How far a counter rose. Unknown where a reading lacks it, it is full, or it fell: counters never wrap, so a fall
/// is a reset.
inline std::optional<std::uint64_t> increase(const CounterValues& before, const CounterValues& after, Counter counter) {
  const auto from = before[counter];
  const auto to = after[counter];
  if (!from || !to || *to < *from || after.is_saturated(counter)) return std::nullopt;
  return *to - *from;
}

/// "1,200", or "65,535 (saturated)".
std::string describe_count(std::uint64_t count, bool is_saturated);

/// PortRcvErrorDetails: local physical, malformed, buffer overrun, DLID mapping, VL mapping and looping errors.
using ErrorDetails = std::array<std::uint16_t, 6>;

/// One reading of a port, as a snapshot holds it.
struct CounterReading {
  WallTime read_at;
  CounterValues values;
  std::optional<std::uint8_t> tick;  // PortSamplesControl's Tick, the unit of PortXmitWait
  friend bool operator==(const CounterReading&, const CounterReading&) = default;
};

}  // namespace fabric_inspect
