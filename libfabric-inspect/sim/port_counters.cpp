#include "sim/port_counters.hpp"

#include <algorithm>

namespace fabric_inspect::sim {

PortCounters::Rare& PortCounters::rare() {
  if (!rare_) rare_ = std::make_unique<Rare>();
  return *rare_;
}

void PortCounters::for_each_meter(auto visit) {
  visit(tx_data_);
  visit(rx_data_);
  if (!rare_) return;
  for (auto& [counter, meter] : rare_->meters) visit(meter);
}

PortCounters::Meter& PortCounters::meter_of(Counter counter, Instant now) {
  if (now != since_) {
    const double seconds = to_seconds(now - std::exchange(since_, now));
    for_each_meter([&](Meter& meter) { meter.total += meter.rate * seconds; });
  }
  if (counter == Counter::tx_data) return tx_data_;
  if (counter == Counter::rx_data) return rx_data_;
  auto& meters = rare().meters;
  const auto found = std::ranges::find(meters, counter, &std::pair<Counter, Meter>::first);
  return (found != meters.end() ? *found : meters.emplace_back(counter, Meter{})).second;
}

void PortCounters::clear(Instant now) {
  since_ = now;
  for_each_meter([](Meter& meter) { meter.total = 0; });
  if (rare_) rare_->error_details = {};
}

bool PortCounters::was_set(Counter counter) const {
  return rare_ && std::ranges::count(rare_->meters, counter, &std::pair<Counter, Meter>::first) > 0;
}

CounterValues::Totals PortCounters::read(Instant now) const {
  constexpr std::uint64_t units_per_packet = 4096 / kBytesPerDataUnit;
  CounterValues::Totals totals{};
  const auto of = [&](Counter counter) -> std::uint64_t& { return totals[static_cast<std::size_t>(counter)]; };
  const auto count = [seconds = to_seconds(now - since_)](Meter meter) {
    const double total = std::max(0.0, meter.total + meter.rate * seconds);
    return total < 0x1p64 ? static_cast<std::uint64_t>(total) : UINT64_MAX;
  };
  using enum Counter;
  of(tx_packets) = of(tx_unicast_packets) = (of(tx_data) = count(tx_data_)) / units_per_packet;
  of(rx_packets) = of(rx_unicast_packets) = (of(rx_data) = count(rx_data_)) / units_per_packet;
  if (!rare_) return totals;
  for (const auto& [counter, meter] : rare_->meters) of(counter) = count(meter);
  return totals;
}

}  // namespace fabric_inspect::sim
