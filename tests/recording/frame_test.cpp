#include "monitor/frame.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "support/fabric_builder.hpp"
#include "support/sweep_maker.hpp"

namespace fabric_inspect::recording {
namespace {

using testing::HasSubstr;

class Frames : public testing::Test {
 protected:
  static Fabric one_hdr_link() {
    test::FabricBuilder builder;
    const NodeIndex leaf = builder.add_switch("leaf", 2);
    builder.cable(builder.add_adapter("node1 mlx5_0"), leaf);
    return builder.build();
  }

  test::SweepMaker maker{one_hdr_link()};
  const monitor::Slot host = maker.slot("node1 mlx5_0");
  CounterValues& values = maker.samples[host].values;
};

TEST_F(Frames, TakeRatesFromEachAnswersOwnTime) {
  const monitor::Frame frame = maker.frame([&] {
    maker.send(host, 8e9);
    maker.samples[host].read_at += std::chrono::seconds(1);
  });
  EXPECT_FLOAT_EQ(frame.loads[host].tx_bytes_per_second.value(), 4e9);
  EXPECT_FLOAT_EQ(frame.loads[maker.slot("leaf")].rx_bytes_per_second.value(), 8e9);
}

TEST_F(Frames, GiveNoRateAcrossAResetAndATrueOneAfterIt) {
  maker.frame([&] { maker.send(host, 8e9); });
  EXPECT_EQ(maker.frame([&] { values.set(Counter::tx_data, 100); }).loads[host].tx_bytes_per_second, std::nullopt);
  EXPECT_FLOAT_EQ(maker.frame([&] { maker.send(host, 1e9); }).loads[host].tx_bytes_per_second.value(), 1e9);
}

TEST_F(Frames, GiveNoRateThatTheLinkCannotCarry) {
  EXPECT_EQ(maker.frame([&] { maker.send(host, 900e9); }).loads[host].tx_bytes_per_second, std::nullopt);
  EXPECT_LE(maker.frame([&] { maker.send(host, 25.1e9); }).loads[host].tx_bytes_per_second.value(), 25e9);
}

TEST_F(Frames, ShowASilentPortAsStaleAndThenAverageOverItsSilence) {
  const monitor::Frame silent = maker.frame([&] { maker.samples[host].missing = Cause::no_answer; });
  EXPECT_EQ(silent.loads[host].tx_bytes_per_second, std::nullopt);
  EXPECT_FALSE(silent.sweep->is_complete());

  const monitor::Frame back = maker.frame([&] {
    maker.samples[host].missing.reset();
    maker.samples[host].read_at += std::chrono::seconds(1);
    maker.raise(host, Counter::tx_data, 2e9);
  });
  EXPECT_FLOAT_EQ(back.loads[host].tx_bytes_per_second.value(), 4e9);
}

TEST_F(Frames, ListTheErrorsThatRoseAndTheCountersThatAreFull) {
  const monitor::Frame frame = maker.frame([&] {
    maker.raise(host, Counter::symbol_errors, 3);
    maker.raise(host, Counter::fec_corrected_blocks, 1000);
    maker.raise(host, Counter::fec_uncorrectable_blocks, 2);
    values.set_from_field(Counter::link_downed, 255, 8);
  });
  std::ostringstream out;
  monitor::write_frame(out, frame);
  EXPECT_THAT(out.str(), HasSubstr(R"("errors":{"symbol_errors":3,"link_downed":255,"fec_uncorrectable_blocks":2},)"
                                   R"("saturated":["link_downed"])"));
  EXPECT_EQ(std::ranges::count(out.str(), '\n'), 1);
}

TEST_F(Frames, TellOfALinkThatWentDownOnce) {
  const monitor::Frame frame = maker.frame([&] { maker.unplug(host); });
  ASSERT_EQ(frame.events.size(), 1U);
  EXPECT_EQ(frame.events[0].kind, monitor::EventKind::down);
  EXPECT_THAT(frame.events[0].text, AllOf(HasSubstr("leaf port 1"), HasSubstr("node1")));
  EXPECT_THAT(maker.frame().events, testing::IsEmpty());
}

}  // namespace
}  // namespace fabric_inspect::recording
