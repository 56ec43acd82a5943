// The monitor's thread, in real time. ThreadSanitizer judges these too.
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "monitor/frame.hpp"
#include "monitor/live/fabric_sampler.hpp"
#include "monitor/live/monitor.hpp"
#include "sim/demo.hpp"
#include "sim/sim_transport.hpp"

namespace fabric_inspect::monitor {
namespace {

using namespace std::chrono_literals;

struct MonitorThread : testing::Test {
  std::unique_ptr<Sampler> sampler() {
    MonitorOptions watch{.connect = [this] {
      if (!has_driver) throw AccessError("the driver is not loaded", "load it");
      return std::make_unique<sim::SimTransport>(demo.subnet());
    }};
    watch.readings.add(ReadingKind::firmware);
    watch.recheck_step = 5ms;
    return fabric_sampler(std::move(watch), system_clock());
  }

  sim::Demo demo{8, system_clock()};
  bool has_driver = true;
};

TEST_F(MonitorThread, HandsOverSweepsThatNeverChangeAfterwards) {
  demo.subnet().at(system_clock().now() + 50ms, [this] { demo.subnet().take_down({3, 1}); });
  Monitor monitor(sampler(), 5ms,
                  [this] { return std::make_shared<JobList>(JobList{demo.jobs(system_clock().now())}); });
  const std::shared_ptr<const Sweep> first = monitor.next(60s);
  const Samples copy = first->samples;
  for (std::shared_ptr<const Sweep> last = first; last->topology->fabric.nodes.size() == 9 || last == first;) {
    monitor.set_interval(monitor.interval() == 5ms ? 6ms : 5ms);
    const Frame frame = make_frame(last, monitor.next(60s));
    ASSERT_GT(frame.sweep->began, last->began);
    ASSERT_LT(frame.sweep->began, first->began + 60s);
    last = frame.sweep;
  }
  EXPECT_EQ(first->samples, copy);
  EXPECT_EQ(first->jobs->jobs.size(), 1U);
}

TEST_F(MonitorThread, StopsWithoutWaitingForItsNextSweep) {
  Monitor monitor(sampler(), 24h);
  EXPECT_TRUE(monitor.next(60s));
}

TEST_F(MonitorThread, PassesOnWhatKeptItFromStarting) {
  has_driver = false;
  Monitor monitor(sampler(), 1s);
  EXPECT_THROW(monitor.next(60s), AccessError);
}

}  // namespace
}  // namespace fabric_inspect::monitor
