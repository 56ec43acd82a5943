#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "model/cause.hpp"
#include "model/counters.hpp"

namespace fabric_inspect::monitor {

/// A watched port's place in one Topology, and in every vector that goes with it.
using Slot = std::uint32_t;

/// A port's newest reading. Where a sweep brings none, the last one stays, with its own time.
struct Sample : CounterReading {
  std::optional<Cause> missing;    // why this sweep brought none
  bool long_counters_lag = false;  // behind the short ones, so that each sweep reads both; it is not recorded

  friend bool operator==(const Sample&, const Sample&) = default;
};

/// Nearly all packets are unicast, so each of these is kept as its difference from the other.
inline constexpr std::array<std::pair<Counter, Counter>, 2> kUnicastAndAllPackets{
    {{Counter::tx_unicast_packets, Counter::tx_packets}, {Counter::rx_unicast_packets, Counter::rx_packets}}};

/// The samples of a sweep, by slot, in flat arrays.
///
/// Most counters are 0 and the rest far below 64 bits, so within a block of ports each takes only as many bytes as its
/// largest value needs. That is a sixth of a Sample's size, and a dashboard holds five sweeps.
class Samples {
 public:
  Samples() = default;
  explicit Samples(std::size_t count);

  std::size_t size() const { return missing_.size(); }
  bool empty() const { return missing_.empty(); }

  /// A copy. It is const, so that nobody changes it in vain.
  const Sample operator[](Slot slot) const;
  void set(Slot slot, const Sample& sample);
  void push_back(const Sample& sample);
  void change(Slot slot, auto edit) {
    Sample sample = (*this)[slot];
    edit(sample);
    set(slot, sample);
  }
  void set_tick(Slot slot, std::optional<std::uint8_t> tick);

  // These need no unpacking.
  std::optional<Cause> missing(Slot slot) const { return missing_[slot]; }
  void set_missing(Slot slot, std::optional<Cause> cause) { missing_[slot] = cause; }
  bool has_values(Slot slot) const;
  WallTime read_at(Slot slot) const;

  friend bool operator==(const Samples& a, const Samples& b);

 private:
  /// A sample as numbers: each counter, then these.
  enum Field : std::uint8_t { kPresent = kCounterCount, kSaturated, kFlags, kTick, kReadAt, kFecReadAt, kFields };
  using Row = std::array<std::uint64_t, kFields>;
  static constexpr Slot kRowsInBlock = 1024;

  struct Block {
    Row largest{};  // that each field has room for
    std::array<std::uint8_t, kFields> offsets{};
    std::array<std::uint8_t, kFields> stored{};  // the fields that have any room, in order
    std::uint8_t stored_count = 0;
    std::uint8_t stored_counters = 0;
    std::size_t row_size = 0;
    WallTime epoch;                             // times are kept as their distance from it
    std::vector<std::uint8_t> bytes;            // and eight more, since each field is read as a word
    std::vector<CounterValues::Mask> masks{0};  // few kinds of device, so kPresent is a place in this
    Slot rows = 0;

    std::uint64_t get(Slot row, std::size_t field) const;
    void put(Slot row, const Row& fields);
    void widen_for(const Row& fields);
    void resize(Slot count);
    std::uint64_t number_of_mask(CounterValues::Mask mask);
    CounterValues::Mask mask_of(std::uint64_t number) const;
    std::uint64_t number_of(WallTime time);
    WallTime time_of(std::uint64_t number) const;
  };

  std::vector<Block> blocks_;
  std::vector<std::optional<Cause>> missing_;
};

}  // namespace fabric_inspect::monitor
