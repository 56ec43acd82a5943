#include "recording/sample_codec.hpp"

#include "support/property.hpp"

namespace fabric_inspect::recording {
namespace {

monitor::Samples random_samples(test::Dice& dice, std::size_t count) {
  const auto any_size = [&] {
    return (std::uint64_t{dice.between(0, UINT32_MAX)} << 32 | dice.between(0, UINT32_MAX)) >> dice.between(0, 63);
  };
  std::vector<monitor::Sample> samples(count);
  for (monitor::Sample& sample : samples) {
    for (const Counter counter : kCounters) {
      if (dice.chance(70)) sample.values.set(counter, dice.chance(5) ? UINT64_MAX : any_size(), dice.chance(10));
    }
    sample.read_at += std::chrono::microseconds(any_size() >> 14);
    sample.fec_read_at += std::chrono::microseconds(any_size() >> 14);
    if (dice.chance(20)) sample.missing = static_cast<Cause>(dice.between(0, kWords<Cause>.size() - 1));
    if (dice.chance(50)) sample.tick = static_cast<std::uint8_t>(dice.between(0, 255));
  }
  monitor::Samples packed;
  for (const monitor::Sample& sample : samples) packed.push_back(sample);
  return packed;
}

TEST(SampleCodec, LosesNothingWhateverTheBase) {
  test::for_seeds(100, [](test::Dice& dice) {
    const std::size_t count = dice.between(0, 20);
    const auto samples = random_samples(dice, count), base = random_samples(dice, dice.chance(50) ? count : 0);
    const std::string bytes = encode_samples(samples, base);
    EXPECT_LE(bytes.size(), most_encoded_size(count));
    EXPECT_EQ(decode_samples(bytes, count, base), samples);
  });
}

TEST(SampleCodec, NeverTakesDamagedBytesForTheSameSamples) {
  test::for_seeds(100, [](test::Dice& dice) {
    const auto samples = random_samples(dice, 10);
    std::string bytes = encode_samples(samples, {});
    EXPECT_EQ(decode_samples(bytes + "x", 10, {}), std::nullopt);
    bytes.resize(dice.between(0, bytes.size() - 1));
    EXPECT_NE(decode_samples(bytes, 10, {}), samples);
  });
}

}  // namespace
}  // namespace fabric_inspect::recording
