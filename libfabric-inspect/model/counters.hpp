// The one table of port counters. Decoding, the simulator, JSON, sysfs and the dashboard all read it.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "base/choices.hpp"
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

/// These come with a reading of their own, which a monitor takes less often.
constexpr bool is_fec(Counter counter) {
  return counter == Counter::fec_corrected_blocks || counter == Counter::fec_uncorrectable_blocks;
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

  /// Counters stop at all ones. A saturated one means "at least this many, rate unknown".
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
  using Mask = std::uint64_t;
  static_assert(kCounterCount <= std::numeric_limits<Mask>::digits, "a recording's masks are as wide");
  static constexpr Mask bit(Counter counter) { return Mask{1} << static_cast<unsigned>(counter); }

  std::array<std::uint64_t, kCounterCount> values_{};
  Mask present_ = 0;
  Mask saturated_ = 0;
};

/// No 64-bit counter gets near its maximum in a device's life, but devices give such values for "none".
constexpr bool is_count(std::uint64_t value) { return value >> 48 != 0xFFFF; }

/// Joins what PortCounters and PortCountersExtended gave. Of an error counter the larger counts: some adapters keep
/// their long ones at 0 while the short ones count.
CounterValues merge_counters(const CounterValues& basic, const CounterValues& extended);

/// How far a counter rose between two readings.
struct Rise {
  std::uint64_t at_least = 0;
  bool is_exact = true;    // false where it is saturated, or was reset
  bool was_reset = false;  // counters never wrap, so one that is lower was cleared, or its device restarted
};

/// Nothing where a reading lacks the counter.
inline std::optional<Rise> rise_of(const CounterValues& before, const CounterValues& after, Counter counter) {
  const auto from = before[counter];
  const auto to = after[counter];
  if (!from || !to) return std::nullopt;
  // A saturated value beside a higher one came from the narrower of two attributes.
  if (*to < *from ? after.is_saturated(counter) : before.is_saturated(counter)) return Rise{0, false};
  if (*to < *from) return Rise{*to, false, true};
  return Rise{*to - *from, !after.is_saturated(counter)};
}

/// For rates, which need the whole of it.
inline std::optional<std::uint64_t> exact_rise(const CounterValues& before, const CounterValues& after,
                                               Counter counter) {
  const std::optional<Rise> rise = rise_of(before, after, counter);
  return rise && rise->is_exact ? std::optional(rise->at_least) : std::nullopt;
}

/// Whether any counter was.
bool was_reset(const CounterValues& before, const CounterValues& after);

/// "1,200", or "65,535 (stuck at its maximum)".
std::string describe_count(std::uint64_t count, bool is_saturated);

/// The two attributes that hold a port's counters.
enum class CounterAttribute : std::uint8_t { basic, extended };
constexpr auto words_of(CounterAttribute) { return words("PortCounters", "PortCountersExtended"); }

/// One reading of a port's counters, in a snapshot or a sweep.
struct CounterReading {
  WallTime read_at;  // by Clock::time_of(), so that differences are true
  CounterValues values;
  std::optional<std::uint8_t> tick;   // PortSamplesControl's Tick, the unit of PortXmitWait
  Choices<CounterAttribute> refused;  // although the device announces them
  WallTime fec_read_at;               // 0 where the FEC counters are as old as the others

  WallTime time_of(Counter counter) const {
    return is_fec(counter) && fec_read_at != WallTime{} ? fec_read_at : read_at;
  }

  friend bool operator==(const CounterReading&, const CounterReading&) = default;
};

}  // namespace fabric_inspect
