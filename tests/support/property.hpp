#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>

namespace fabric_inspect::test {

/// The same numbers with every standard library, unlike <random>'s distributions.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  /// From `least` to `most`, both included.
  unsigned between(std::uint64_t least, std::uint64_t most) {
    return static_cast<unsigned>(least + engine_() % (most - least + 1));
  }
  bool chance(unsigned percent) { return between(0, 99) < percent; }
  auto& pick(auto& items) { return items[between(0, items.size() - 1)]; }

 private:
  std::mt19937_64 engine_;
};

/// Checks a property with seeds 1 to `cases`, and stops at the first that fails, naming it.
void for_seeds(unsigned cases, auto property) {
  for (unsigned seed = 1; seed <= cases && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(::testing::Message() << "seed " << seed);
    Dice dice(seed);
    property(dice);
  }
}

}  // namespace fabric_inspect::test
