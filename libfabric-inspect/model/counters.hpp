// The one table of port counters. Decoding, the simulator, JSON, sysfs and the dashboard all read it.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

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

/// In this header, so that a loop over it unrolls into code for each counter.
// clang-format off
inline constexpr std::array<CounterInfo, kCounterCount> kCounterTable{{
    {"tx_data", "PortXmitData", CounterRole::traffic, 24 * 8, 32, 8, "port_xmit_data",
     "data sent, in units of 4 bytes", ""},
    {"rx_data", "PortRcvData", CounterRole::traffic, 28 * 8, 32, 16, "port_rcv_data",
     "data received, in units of 4 bytes", ""},
    {"tx_packets", "PortXmitPkts", CounterRole::traffic, 32 * 8, 32, 24, "port_xmit_packets", "packets sent", ""},
    {"rx_packets", "PortRcvPkts", CounterRole::traffic, 36 * 8, 32, 32, "port_rcv_packets", "packets received", ""},
    {"tx_unicast_packets", "PortUnicastXmitPkts", CounterRole::traffic, 0, 0, 40, "unicast_xmit_packets",
     "unicast packets sent", ""},
    {"rx_unicast_packets", "PortUnicastRcvPkts", CounterRole::traffic, 0, 0, 48, "unicast_rcv_packets",
     "unicast packets received", ""},
    {"tx_multicast_packets", "PortMulticastXmitPkts", CounterRole::traffic, 0, 0, 56, "multicast_xmit_packets",
     "multicast packets sent", ""},
    {"rx_multicast_packets", "PortMulticastRcvPkts", CounterRole::traffic, 0, 0, 64, "multicast_rcv_packets",
     "multicast packets received", ""},
    {"symbol_errors", "SymbolErrorCounter", CounterRole::link_error, 4 * 8, 16, 72, "symbol_error",
     "bit errors on a receiving lane", "reseat, clean or replace the cable"},
    {"link_error_recoveries", "LinkErrorRecoveryCounter", CounterRole::link_error, 6 * 8, 8, 80, "link_error_recovery",
     "the link had to retrain, and stayed up", "reseat, clean or replace the cable soon"},
    {"link_downed", "LinkDownedCounter", CounterRole::link_error, 7 * 8, 8, 88, "link_downed",
     "the link went down; a reboot counts too", "unless the far end rebooted, replace the cable"},
    {"rcv_errors", "PortRcvErrors", CounterRole::link_error, 8 * 8, 16, 96, "port_rcv_errors",
     "damaged or malformed packets arrived", "suspect this cable, then the far end's transmitter"},
    {"rcv_remote_physical_errors", "PortRcvRemotePhysicalErrors", CounterRole::drop, 10 * 8, 16, 104,
     "port_rcv_remote_physical_errors",
     "packets arrived already marked as bad", "this link is sound: look upstream for PortRcvErrors"},
    {"rcv_switch_relay_errors", "PortRcvSwitchRelayErrors", CounterRole::drop, 12 * 8, 16, 112,
     "port_rcv_switch_relay_errors",
     "packets that the switch could not forward", "often multicast or a departed host; else check the routes"},
    {"xmit_discards", "PortXmitDiscards", CounterRole::drop, 14 * 8, 16, 120, "port_xmit_discards",
     "packets dropped: port down, too large, or queued too long", "look for a stalled or flapping receiver"},
    {"xmit_constraint_errors", "PortXmitConstraintErrors", CounterRole::drop, 16 * 8, 8, 128,
     "port_xmit_constraint_errors",
     "outgoing packets refused by a partition", "check the P_Keys"},
    {"rcv_constraint_errors", "PortRcvConstraintErrors", CounterRole::drop, 17 * 8, 8, 136,
     "port_rcv_constraint_errors",
     "incoming packets refused by a partition", "check the P_Keys"},
    {"local_link_integrity_errors", "LocalLinkIntegrityErrors", CounterRole::link_error, 19 * 8, 4, 144,
     "local_link_integrity_errors", "physical errors passed the port's threshold", "replace the cable"},
    {"excessive_buffer_overruns", "ExcessiveBufferOverrunErrors", CounterRole::link_error, 19 * 8 + 4, 4, 152,
     "excessive_buffer_overrun_errors",
     "the input buffer overran repeatedly", "check the port's configuration, then the cable and the hardware"},
    {"vl15_dropped", "VL15Dropped", CounterRole::drop, 22 * 8, 16, 160, "VL15_dropped",
     "subnet management packets dropped for lack of room", "reduce management load; try a smaller --smp-window"},
    {"xmit_wait", "PortXmitWait", CounterRole::congestion, 40 * 8, 32, 168, "port_xmit_wait",
     "ticks in which the port had data and could not send", "follow it downstream to the slow receiver"},
    {"qp1_dropped", "QP1Dropped", CounterRole::drop, 20 * 8, 16, 176, "",
     "general management packets dropped for lack of room", "reduce management load; try a smaller --gmp-window"},
    {"fec_corrected_blocks", "FECCorrectableBlocks", CounterRole::correction, 0, 0, 0, "",
     "blocks that forward error correction repaired", "normal; suspect only a link far above its peers"},
    {"fec_uncorrectable_blocks", "FECUncorrectableBlocks", CounterRole::link_error, 0, 0, 0, "",
     "blocks that forward error correction could not repair", "reseat, clean or replace the cable"},
}};
// clang-format on

constexpr const CounterInfo& info(Counter counter) { return kCounterTable[static_cast<std::size_t>(counter)]; }
std::optional<Counter> counter_by_key(std::string_view key);

constexpr bool is_error(Counter counter) {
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

/// A loop over kCounters for what runs on every port in every sweep: it leaves only the code for each counter.
template <class Visit>
[[gnu::always_inline]] inline void for_each_counter(Visit visit) {
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) __attribute__((always_inline)) {
    (visit(std::integral_constant<Counter, kCounters[kIndex]>{}), ...);
  }
  (std::make_index_sequence<kCounterCount>{});
}

/// A port's counters, exactly as read. One that the device lacks is absent, not zero.
class CounterValues {
 public:
  using Mask = std::uint64_t;  // with a bit for each counter, by its number
  using Totals = std::array<std::uint64_t, kCounterCount>;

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

  /// 0 where it is absent.
  std::uint64_t total(Counter counter) const { return values_[static_cast<std::size_t>(counter)]; }

  /// For storing all of them at once.
  const Totals& totals() const { return values_; }
  Mask present() const { return present_; }
  Mask saturated() const { return saturated_; }
  /// The caller fills in the totals of those that are present.
  Totals& restore(Mask present, Mask saturated) {
    present_ = present;
    saturated_ = saturated;
    return values_;
  }

  bool empty() const { return present_ == 0; }
  friend bool operator==(const CounterValues&, const CounterValues&) = default;

 private:
  static_assert(kCounterCount <= std::numeric_limits<Mask>::digits, "a recording's masks are as wide");
  static constexpr Mask bit(Counter counter) { return Mask{1} << static_cast<unsigned>(counter); }

  Totals values_{};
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

/// Whether every error counter has the same total in both, which for most ports it has.
bool have_same_errors(const CounterValues& a, const CounterValues& b);
/// Whether any error counter is above 0.
bool has_errors(const CounterValues& values);

/// Whether any counter was reset.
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
