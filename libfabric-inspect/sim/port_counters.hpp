#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "model/counters.hpp"

namespace fabric_inspect::sim {

/// The unit of PortXmitWait, as on Quantum: a tick is the time of Tick + 1 bytes.
inline constexpr std::uint8_t kTick = 7;

/// The counters of one simulated port. Each has a total, and may be rising at a steady rate.
class PortCounters {
 public:
  /// In the order of PortRcvErrorDetails.
  using ErrorDetails = std::array<std::uint16_t, 6>;

  void set(Counter counter, double total, Instant now) { meter_of(counter, now).total = total; }
  void add(Counter counter, double amount, Instant now) { meter_of(counter, now).total += amount; }
  void set_rate(Counter counter, double per_second, Instant now) { meter_of(counter, now).rate = per_second; }
  /// As a reboot or another tool does.
  void clear(Instant now);

  /// Packets follow from the data, unless they were set.
  CounterValues::Totals read(Instant now) const;
  std::uint64_t read(Counter counter, Instant now) const { return read(now)[static_cast<std::size_t>(counter)]; }
  bool was_set(Counter counter) const;

  ErrorDetails error_details() const { return rare_ ? rare_->error_details : ErrorDetails{}; }
  void set_error_details(const ErrorDetails& details) { rare().error_details = details; }

 private:
  struct Meter {
    double total = 0;  // at `since_`
    double rate = 0;
  };
  /// What most ports never have.
  struct Rare {
    std::vector<std::pair<Counter, Meter>> meters;
    ErrorDetails error_details{};
  };

  Rare& rare();
  void for_each_meter(auto visit);
  /// Brought up to date, like all others.
  Meter& meter_of(Counter counter, Instant now);

  Meter tx_data_;
  Meter rx_data_;
  Instant since_;
  std::unique_ptr<Rare> rare_;
};

}  // namespace fabric_inspect::sim
