#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "base/shared.hpp"
#include "monitor/samples.hpp"
#include "traffic/load.hpp"

namespace fabric_inspect::monitor {

/// The loads of a frame, by slot, in half the room that a PortLoad for each would take. Copies share them.
class PortLoads {
 public:
  PortLoads() : PortLoads(0) {}
  /// All unknown.
  explicit PortLoads(std::size_t count) : rows_(std::vector<Row>(count, {NAN, NAN, NAN, NAN})) {}

  std::size_t size() const { return rows_->size(); }

  traffic::PortLoad operator[](Slot slot) const {
    const auto known = [](float value) { return std::isnan(value) ? std::nullopt : std::optional(value); };
    const auto [tx, rx, wait, stalled] = (*rows_)[slot];
    return {known(tx), known(rx), known(wait), known(stalled)};
  }

  void set(Slot slot, const traffic::PortLoad& load) {
    rows_.edit()[slot] = {load.tx_bytes_per_second.value_or(NAN), load.rx_bytes_per_second.value_or(NAN),
                          load.wait_ticks_per_second.value_or(NAN), load.stalled_share.value_or(NAN)};
  }

 private:
  using Row = std::array<float, 4>;
  Shared<std::vector<Row>> rows_;
};

}  // namespace fabric_inspect::monitor
