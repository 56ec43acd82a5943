// Counters as the checks quote them.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "checks/fabric/check_context.hpp"
#include "model/counters.hpp"

namespace fabric_inspect::checks {

inline constexpr std::array kSignalCounters{Counter::symbol_errors, Counter::rcv_errors,
                                            Counter::fec_uncorrectable_blocks, Counter::local_link_integrity_errors,
                                            Counter::excessive_buffer_overruns};
inline constexpr std::array kFlapCounters{Counter::link_downed, Counter::link_error_recoveries};
inline constexpr std::array kCableCounters{Counter::symbol_errors,
                                           Counter::rcv_errors,
                                           Counter::fec_uncorrectable_blocks,
                                           Counter::link_downed,
                                           Counter::link_error_recoveries,
                                           Counter::local_link_integrity_errors,
                                           Counter::excessive_buffer_overruns};
inline constexpr std::array kDropCounters{Counter::xmit_discards, Counter::xmit_constraint_errors,
                                          Counter::rcv_constraint_errors};

inline constexpr Duration kQuickestReboot = std::chrono::minutes(2);
/// The link comes up for the firmware, for the boot loader and for the driver.
inline constexpr std::uint64_t kLinkDownsInAReboot = 3;
inline constexpr std::uint64_t kErrorsInAReboot = 100;
/// Some sites reboot after every job.
inline constexpr std::uint64_t kPlausibleReboots = 100;

struct Count {
  PortRef at;
  Counter counter;
  std::uint64_t value;
  bool is_saturated;       // so that the true value is higher
  bool was_reset = false;  // between the readings, with the same effect
};

/// Counts other than 0.
struct Tally {
  std::vector<Count> counts;

  bool empty() const { return counts.empty(); }
  std::uint64_t largest() const;
  /// The largest count. There must be one.
  const Count& worst() const;
  bool has_saturated_counter() const;
  Tally& operator+=(const Tally& more);

  /// "SymbolErrorCounter 12, PortRcvErrors 2 at leaf01 port 3". `sign` goes before each number.
  std::string describe(const CheckContext& context, std::string_view sign = "") const;
};

/// Since the counters were last cleared.
Tally totals(const CheckContext& context, PortRef at, std::span<const Counter> counters);

/// Between the two readings, by at least so much.
Tally rises(const CheckContext& context, PortRef at, std::span<const Counter> counters);

/// Between the two readings of a port; nothing where it lacks one.
std::optional<Duration> interval(const CheckContext& context, PortRef at, Counter counter = Counter::tx_data);

/// Nothing where a reading lacks the counter.
std::optional<Rise> rise_at(const CheckContext& context, PortRef at, Counter counter);

/// Whether the node restarted between the readings, by its uptime or by what the counters of its link did.
bool has_restarted(const CheckContext& context, PortRef at);

/// The end of a cable that restarted between the readings. Where nothing proves that, it is an adapter that has counted
/// fewer link-downs than its switch port gained, if those are few enough to be reboots.
std::optional<PortRef> restarted_end(const CheckContext& context, Link cable);

/// How many link-downs that end's restarts can have caused at the other.
std::uint64_t link_downs_of_restarts(const CheckContext& context, PortRef restarted);

}  // namespace fabric_inspect::checks
