#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "model/counters.hpp"

namespace fabric_inspect::sim {

/// The unit of PortXmitWait, as on Quantum: a tick is the time of Tick + 1 bytes.
inline constexpr std::uint8_t kTick = 7;

/// The counters of one simulated port. Each has a total, and may be rising at a steady rate.
class PortCounters {
 public:
  void set(Counter counter, double total, Instant now) { state_of(counter, now).total = total; }
  void add(Counter counter, double amount, Instant now) { state_of(counter, now).total += amount; }
  void set_rate(Counter counter, double per_second, Instant now) { state_of(counter, now).rate = per_second; }

  /// As a reboot or another tool does.
  void clear(Instant now) {
    for (CounterState& each : states_) each = {each.counter, 0, each.rate, now};
    error_details = {};
  }

  /// Packets follow from the data, unless they were set.
  std::uint64_t read(Counter counter, Instant now) const {
    constexpr std::uint64_t units_per_packet = 4096 / kBytesPerDataUnit;
    const auto found = std::ranges::find(states_, counter, &CounterState::counter);
    if (found != states_.end())
      return found->at(now) < 0x1p64 ? static_cast<std::uint64_t>(found->at(now)) : UINT64_MAX;
    if (counter == Counter::tx_packets || counter == Counter::tx_unicast_packets) {
      return read(Counter::tx_data, now) / units_per_packet;
    }
    if (counter == Counter::rx_packets || counter == Counter::rx_unicast_packets) {
      return read(Counter::rx_data, now) / units_per_packet;
    }
    return 0;
  }

  std::array<std::uint16_t, 6> error_details{};  // in the order of PortRcvErrorDetails

 private:
  struct CounterState {
    Counter counter;
    double total = 0;
    double rate = 0;
    Instant since;
    double at(Instant now) const { return total + rate * to_seconds(now - since); }
  };

  /// Brought up to date.
  CounterState& state_of(Counter counter, Instant now) {
    const auto found = std::ranges::find(states_, counter, &CounterState::counter);
    if (found == states_.end()) return states_.emplace_back(CounterState{counter, 0, 0, now});
    return *found = {counter, found->at(now), found->rate, now};
  }

  std::vector<CounterState> states_;
};

}  // namespace fabric_inspect::sim
