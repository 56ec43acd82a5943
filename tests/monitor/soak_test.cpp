// A simulated week, with a storm every two hours.
#include <gtest/gtest.h>
#include <malloc.h>

#include "monitor/watch_rig.hpp"
#include "support/property.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;

#ifdef SANITIZED
constexpr bool kIsSanitized = true;  // far slower, and with a heap of its own
#else
constexpr bool kIsSanitized = false;
#endif

class Soak : public WatchRig {
 public:
  explicit Soak(Dice& dice) : dice_(dice) {
    watch.readings.add({ReadingKind::firmware, ReadingKind::error_details});
    watch.recheck_step = 5s;
    subnet.behaviour(kFirstLeaf + 2).counters = {.extended = true};
    for (const Link link : subnet.truth().links()) {
      for (const PortRef end : {link.a, link.b}) send(end, rate_of(end));
    }
    start();
  }

  void storm() {
    interval = 1s;
    for (unsigned faults = dice_.between(1, 4); faults > 0; --faults) {
      strike();
      watch_for(std::chrono::seconds(dice_.between(1, 20)));
    }
    watch_for(kLongestFault + 3s);
    // A silent device is asked again within a minute, and every port is rechecked within one.
    watch_for(70s);
    if (testing::Test::HasFailure()) return;
    ASSERT_EQ(inventory_of(seen_without_firmware()), inventory_of(subnet.truth()));
    ASSERT_TRUE(sweep().is_complete());
    for (const Link link : subnet.truth().links()) ASSERT_NEAR(tx_rate(link.a).value_or(0), rate_of(link.a), 2e6);
    ASSERT_EQ(open_transports, 1U);
  }

  void calm_until(Instant end) {
    interval = 2min;
    watch_for(end - clock.now());
  }

 private:
  static constexpr Duration kLongestFault = 40s;

  /// No two ports have the same, so a reading that is booked to another port shows.
  static double rate_of(PortRef ref) { return 1e9 + (ref.node * 8 + ref.port) * 2e7; }

  Fabric seen_without_firmware() const {
    Fabric fabric = seen();
    for (Node& node : fabric.nodes) node.firmware.missing().reset();
    return fabric;
  }

  void watch_for(Duration span) {
    for (const Instant end = clock.now() + span; clock.now() < end && !testing::Test::HasFailure();) {
      const monitor::Topology& topology = next().topology();
      for (monitor::Slot slot = 0; slot < topology.size(); ++slot) {
        const auto rate = frame().loads[slot].tx_bytes_per_second;
        if (!rate) continue;
        const PortRef ref{*subnet.truth().find(topology.key(slot).node), topology.key(slot).port};
        // A counter that was cleared twice in a row may have passed its old value, which no reader can know.
        const bool was_cleared = clock.now() - cleared_at_[ref.node] < 5min;
        ASSERT_LE(*rate, rate_of(ref) * 1.005) << topology.fabric.label(topology.ports[slot]);
        ASSERT_TRUE(was_cleared || *rate > rate_of(ref) * 0.995) << topology.fabric.label(topology.ports[slot]);
      }
    }
  }

  void strike() {
    const auto node = static_cast<NodeIndex>(dice_.between(0, subnet.truth().nodes.size() - 1));
    const Duration span = std::chrono::milliseconds(dice_.between(200, kLongestFault / 1ms));
    const std::vector<Link> links = subnet.truth().links();
    const PortRef end = dice_.pick(links).a;
    switch (dice_.between(0, 9)) {
      case 0: return unplug({0, 1}, span);
      case 1: return unplug(end, span);
      case 2: has_driver = false; return after(span, [this] { has_driver = true; });
      case 3: return in_mid_sweep([this, first = Lid(dice_.between(1, 30))] { fail_over(first); });
      case 4: return in_mid_sweep([this, node, span] { restart(node, span); });
      case 5: injected.loss = 0.05; return after(span, [this] { injected.loss = 0; });
      case 6: clock.wall_offset += std::chrono::seconds(dice_.between(0, 7200)) - 1h; return;
      case 7:
        subnet.behaviour(node).is_silent = true;
        return after(span, [this, node] { subnet.behaviour(node).is_silent = false; });
      case 8: cleared_at_[end.node] = clock.now(); return subnet.counters(end).clear(clock.now());
      default: return set_link_rate(end, {dice_.chance(50) ? Width::x1 : Width::x4, Speed::hdr});
    }
  }

  /// Faults of one link do not overlap: the simulated subnet manager is too simple for that.
  bool claim_links(Duration span) {
    if (clock.now() < links_busy_until_) return false;
    links_busy_until_ = clock.now() + span + 5s;
    return true;
  }

  void unplug(PortRef end, Duration span) {
    if (!claim_links(span)) return;
    subnet.take_down(end);
    after(span, [this, end] { subnet.bring_up(end); });
  }

  void restart(NodeIndex node, Duration span) {
    if (!claim_links(span)) return;
    cleared_at_[node] = clock.now();
    reboot(node, span);
  }

  void in_mid_sweep(std::function<void()> fault) {
    const Duration into_sweep = std::chrono::microseconds(dice_.between(0, 400));
    subnet.at(std::max(clock.now(), sweep().began + interval) + into_sweep, std::move(fault));
  }

  Dice& dice_;
  Instant links_busy_until_;
  std::vector<Instant> cleared_at_ = std::vector(subnet.truth().nodes.size(), Instant(-1h));
};

TEST(SoakOfAWeek, LeavesTheModelTrueAndMemoryFlat) {
  Dice dice(2026);
  Soak soak(dice);
  std::size_t heap_after_a_day = 0;
  for (auto hour = 2h; hour <= (kIsSanitized ? 12h : 7 * 24h) && !HasFailure(); hour += 2h) {
    SCOPED_TRACE(testing::Message() << "hour " << hour.count());
    soak.storm();
    soak.calm_until(Instant(hour));
    if (hour == 24h) heap_after_a_day = mallinfo2().uordblks;
    if (hour > 24h) {
      EXPECT_LT(mallinfo2().uordblks, heap_after_a_day + 64 * 1024);
    }
  }
}

TEST(SoakOfStorms, HoldsWithOtherSeeds) {
  for_seeds(kIsSanitized ? 4 : 40, [](Dice& dice) {
    Soak soak(dice);
    for (int storm = 0; storm < 3 && !HasFailure(); ++storm) soak.storm();
  });
}

}  // namespace
}  // namespace fabric_inspect::test
