#include "monitor/samples.hpp"

#include <gmock/gmock.h>

#include <random>

namespace fabric_inspect::monitor {
namespace {

/// Numbers of every width, so that blocks widen again and again.
Sample random_sample(std::mt19937_64& dice, unsigned widest) {
  const auto number = [&] { return dice() >> (63 - dice() % widest); };
  const auto time = [&] { return WallTime(WallTime::duration(dice() % 4 == 0 ? 0 : number() >> 12)); };
  Sample sample{{.read_at = time(), .fec_read_at = time()}};
  for (const Counter counter : kCounters) {
    if (dice() % 3 != 0) sample.values.set(counter, number(), dice() % 50 == 0);
  }
  if (dice() % 2 == 0) sample.tick = static_cast<std::uint8_t>(dice());
  if (dice() % 9 == 0) sample.missing = Cause::no_answer;
  if (dice() % 9 == 0) sample.refused.add(static_cast<CounterAttribute>(dice() % 2));
  sample.long_counters_lag = dice() % 9 == 0;
  return sample;
}

TEST(Samples, GiveBackWhatWasSetWhateverItsNeighboursHold) {
  std::mt19937_64 dice(1);
  std::vector<Sample> expected(2500);
  Samples samples(expected.size());
  for (unsigned widest = 1; widest <= 64; ++widest) {
    for (int i = 0; i < 60; ++i) {
      const auto slot = static_cast<Slot>(dice() % expected.size());
      samples.set(slot, expected[slot] = random_sample(dice, widest));
    }
    samples.push_back(expected.emplace_back(random_sample(dice, widest)));
  }
  ASSERT_EQ(samples.size(), expected.size());
  for (Slot slot = 0; slot < expected.size(); ++slot) {
    ASSERT_EQ(samples[slot], expected[slot]) << slot;
    ASSERT_EQ(samples.read_at(slot), expected[slot].read_at);
    ASSERT_EQ(samples.has_values(slot), !expected[slot].values.empty());
  }
}

TEST(Samples, TakeATickAndLoseIt) {
  Samples samples(3);
  samples.set_tick(1, 255);
  EXPECT_EQ(samples[1], (Sample{{.tick = 255}}));
  EXPECT_EQ(samples[2], Sample{});
  samples.set_tick(1, std::nullopt);
  EXPECT_EQ(samples[1], Sample{});
}

TEST(Samples, ACopyStaysAsItWas) {
  Samples samples(3);
  const Samples copy = samples;
  samples.change(1, [](Sample& sample) { sample.values.set(Counter::symbol_errors, 7); });
  EXPECT_EQ(samples[1].values[Counter::symbol_errors], 7U);
  EXPECT_EQ(copy[1], Sample{});
}

}  // namespace
}  // namespace fabric_inspect::monitor
