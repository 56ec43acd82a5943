// Records a fat tree whose every port is busy, reads it back, and prints the file's bytes per port and frame.
#include <cstdio>
#include <filesystem>
#include <random>

#include "recording/recorder.hpp"
#include "recording/replay.hpp"
#include "sim/clusters.hpp"
#include "support/sweep_maker.hpp"

namespace {

using namespace fabric_inspect;

constexpr std::size_t kFrames = 120;

/// No two counters rise alike: not even the two ends of a link, since they are read at different times.
class BusyFabric {
 public:
  std::shared_ptr<const monitor::Sweep> sweep() {
    for (monitor::Slot slot = 0; slot < maker_.now.topology->size(); ++slot) {
      if (!maker_.now.topology->has_link(slot)) continue;
      load(slot, Counter::tx_data, Counter::tx_packets, Counter::tx_unicast_packets);
      load(slot, Counter::rx_data, Counter::rx_packets, Counter::rx_unicast_packets);
      maker_.raise(slot, Counter::xmit_wait, around(5e6));
      maker_.samples[slot].read_at += std::chrono::microseconds(around(2000));
    }
    return maker_.take();
  }

 private:
  std::uint64_t around(double mean) { return static_cast<std::uint64_t>(mean * spread_(dice_)); }

  void load(monitor::Slot slot, Counter data, Counter packets, Counter unicast) {
    const std::uint64_t count = around(1e7);
    maker_.raise(slot, data, around(20e9 / kBytesPerDataUnit));
    maker_.raise(slot, packets, count);
    maker_.raise(slot, unicast, count);
  }

  test::SweepMaker maker_{sim::fat_tree(2000)};
  std::mt19937_64 dice_{1};
  std::uniform_real_distribution<double> spread_{0.9, 1.1};
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: recording-size FILE");
  BusyFabric written, expected;
  recording::Recorder recorder(argv[1], {});
  for (std::size_t i = 0; i <= kFrames; ++i) recorder.append(written.sweep());

  recording::Replay replay(argv[1]);
  const std::size_t ports = 2 * expected.sweep()->topology->fabric.links().size();
  for (std::size_t i = 0; i < kFrames; ++i) {
    if (replay.frame(i).sweep->samples != expected.sweep()->samples)
      throw std::logic_error("a frame came back changed");
  }
  std::printf("%f\n", static_cast<double>(std::filesystem::file_size(argv[1])) / static_cast<double>(ports * kFrames));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
