#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "capture/capturing_transport.hpp"
#include "capture/replay_transport.hpp"
#include "sim/clusters.hpp"
#include "support/scratch.hpp"
#include "support/sim_rig.hpp"
#include "support/thrown.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::capture {
namespace {

using testing::HasSubstr;

/// Answers whatever the test has put there.
struct ScriptedTransport final : mad::Transport {
  void send(const mad::Request& request, std::uint32_t, mad::RetryPolicy) override { last_key = request.key; }
  bool receive(mad::Received& into, Instant) override { return into = next, true; }
  std::optional<Guid> local_port_guid() const override { return std::nullopt; }
  bool is_limited_member() const override { return false; }

  mad::Received next;
  mad::Key last_key{};
};

struct Capture : testing::Test {
  static constexpr std::uint8_t kSecretByte = 0xE7;
  static constexpr mad::Key kSecret{0xE7E7'E7E7'E7E7'E7E7};

  void connect(std::uint64_t limit = CaptureFile::kUsualLimit) {
    if (!file) file = std::make_shared<CaptureFile>(path, limit);
    auto scripted = std::make_unique<ScriptedTransport>();
    script = scripted.get();
    transport = capturing(std::move(scripted), file, {Lid{7}}, clock);
  }

  /// The answer has secrets in these ranges of its bytes.
  void exchange(mad::Request request, const std::vector<std::pair<int, int>>& secrets = {},
                const std::function<void(mad::Received&)>& spoil = {}) {
    request.key = kSecret;
    transport->send(request, ++transaction, {});
    script->next = {mad::encode(request, transaction), sizeof(mad::Mad)};
    mad::put(script->next.mad, mad::header::kMethod, mad::kGetResponse);
    for (const auto& [offset, size] : secrets) std::fill_n(script->next.mad.begin() + offset, size, kSecretByte);
    if (spoil) spoil(script->next);
    mad::Received received;
    ASSERT_TRUE(transport->receive(received, {}));
    EXPECT_EQ(script->last_key, kSecret);
    EXPECT_EQ(received.mad, script->next.mad);
  }

  std::ptrdiff_t secret_bytes() const {
    std::ptrdiff_t count = 0;
    for (const Packet& packet : test::read_capture(path)) count += std::ranges::count(packet.mad, kSecretByte);
    return count;
  }

  test::Scratch folder;
  std::string path = folder.path() + "/run.pcap";
  test::VirtualClock clock;
  std::shared_ptr<CaptureFile> file;
  ScriptedTransport* script = nullptr;
  std::unique_ptr<mad::Transport> transport;
  std::uint32_t transaction = 0;
};

TEST_F(Capture, ClearsEveryKeyOfEveryClass) {
  connect();
  exchange({mad::kPortInfo}, {{64, 8}});
  exchange({mad::kSmInfo}, {{72, 8}});
  exchange({mad::kPortCounters});
  exchange({mad::kGeneralInfo});
  exchange({mad::kClassPortInfo}, {{100, 4}, {132, 4}});
  exchange({mad::kPortCounters}, {{100, 4}, {132, 4}},
           [](mad::Received& answer) { mad::put(answer.mad, mad::header::kStatus, mad::status::kRedirect); });
  exchange(mad::level_request({Lid{1}, Lid{2}}, Lid{1}), {{36, 8}});
  exchange(mad::level_request({Lid{0}, Lid{0xC000}}, Lid{1}), {{36, 8}, {88, 4}});
  EXPECT_EQ(test::read_capture(path).size(), 16U);
  EXPECT_EQ(secret_bytes(), 0);
  exchange({mad::kPortInfo}, {{72, 8}});
  EXPECT_EQ(secret_bytes(), 8) << "the subnet's prefix is no key";
}

TEST_F(Capture, KeepsNoBytesOfUnknownMeaning) {
  connect();
  const std::vector<std::pair<int, int>> all{{24, 232}};
  exchange({mad::kNodeInfo}, all, [](mad::Received& stale) { stale.timed_out = true, stale.size = 24; });
  exchange({mad::kNodeInfo}, {{100, 156}}, [](mad::Received& cut) { cut.size = 100; });
  exchange({mad::kPortInfo}, all, [](mad::Received& other) { mad::put(other.mad, mad::header::kClass, 0x01); });
  exchange({mad::kNodeInfo}, all, [](mad::Received& other) { mad::put(other.mad, mad::header::kAttribute, 0x99); });
  exchange({mad::kNodeInfo}, all, [](mad::Received& stray) { mad::put(stray.mad, mad::header::kTransaction, 99); });
  const std::vector<Packet> packets = test::read_capture(path);
  ASSERT_EQ(packets.size(), 10U);
  EXPECT_EQ(secret_bytes(), 0);
  EXPECT_EQ(packets[1].kind, Packet::Kind::time_out);
  EXPECT_EQ(packets[3].missing_bytes, 156U);
}

TEST_F(Capture, EndsWithAWholePacketAtItsLimitAndSaysSoOnce) {
  connect(24 + 3 * 322);
  exchange({mad::kNodeInfo});
  EXPECT_EQ(file->take_problem(), std::nullopt);
  exchange({mad::kNodeInfo});
  EXPECT_THAT(file->take_problem().value_or(""), HasSubstr("ends after 3 packets: it has reached its limit"));
  exchange({mad::kNodeInfo});
  EXPECT_EQ(file->take_problem(), std::nullopt);
  EXPECT_EQ(std::filesystem::file_size(path), 24U + 3 * 322);
}

TEST_F(Capture, TellsTheTransactionsOfTwoConnectionsApart) {
  for (int i = 0; i < 2; ++i) {
    connect();
    transaction = 0;
    exchange({mad::kNodeInfo});
  }
  std::vector<std::uint64_t> ids;
  for (const Packet& packet : test::read_capture(path)) ids.push_back(mad::get(packet.mad, mad::bytes_at(8, 8)));
  EXPECT_THAT(ids, testing::ElementsAre(0x1'0000'0001, 0x1'0000'0001, 0x2'0000'0001, 0x2'0000'0001));
}

TEST_F(Capture, ReplacesOnlyACaptureAndOnlyOnceItHasAConnection) {
  const std::string notes = folder.write("notes", "mine");
  EXPECT_THAT(test::message_of<InputError>([&] { const CaptureFile refused(notes); }), HasSubstr("is no capture"));
  connect();
  exchange({mad::kNodeInfo});
  CaptureFile next(path);
  EXPECT_THAT(test::message_of<InputError>([&] { next.begin_connection(); }),
              HasSubstr("another program is capturing"));
  transport.reset();
  file.reset();
  EXPECT_EQ(test::read_capture(path).size(), 2U);
  next.begin_connection();
  EXPECT_EQ(test::read_capture(path).size(), 0U);
}

/// A site: a simulated subnet that is read with a capture.
struct Replay : testing::Test {
  static Fabric read_all(mad::Transport& transport, Clock& clock, const mad::Limits& limits) {
    mad::Scheduler scheduler(transport, clock, limits);
    Fabric fabric = survey::walk(scheduler);
    ReadingKinds kinds;
    for (const char* option : {"--counters", "--firmware", "--routes", "--physical"})
      kinds.add(readings_of_option(option));
    survey::survey_readings(scheduler, fabric, kinds, survey::whole_fabric(fabric));
    return fabric;
  }

  Fabric capture_at_site(sim::Subnet& subnet, const sim::FaultInjection& faults = test::kNoFaults) {
    const auto file = std::make_shared<CaptureFile>(path);
    return read_all(*capturing(std::make_unique<sim::SimTransport>(subnet, faults), file, {}, clock), clock, {});
  }

  test::Scratch folder;
  std::string path = folder.path() + "/site.pcap";
  test::VirtualClock clock;
};

TEST_F(Replay, GivesTheSitesSnapshotWithAllItsFaultsAndTimes) {
  Fabric truth = sim::fat_tree(50);
  truth.nodes.back().id = {truth.nodes[truth.nodes.size() - 2].id.guid, 1};
  sim::Subnet subnet(truth, clock);
  subnet.behaviour(7).is_silent = true;
  sim::FaultInjection faults = test::kNoFaults;
  faults.loss = 0.1;
  faults.swallowed = faults.late = faults.repeated = faults.cut_short = faults.busy = faults.foreign = 0.01;
  const Fabric at_site = capture_at_site(subnet, faults);
  ASSERT_FALSE(at_site.gaps.empty());

  test::ReplayTransport replay(test::read_capture(path));
  EXPECT_TRUE(test::snapshot_of(read_all(replay, replay, {})) == test::snapshot_of(at_site));
  EXPECT_EQ(replay.unknown(), 0U);
  EXPECT_EQ(replay.unasked(), 0U);
}

TEST_F(Replay, ServesAWalkThatGoesByOtherRoutes) {
  sim::Subnet subnet(sim::fat_tree(100), clock);
  sim::FaultInjection faults = test::kNoFaults;
  faults.busy = 0.1;  // which shuffles the order
  const auto file = std::make_shared<CaptureFile>(path);
  const auto site = capturing(std::make_unique<sim::SimTransport>(subnet, faults), file, {}, clock);
  mad::Scheduler site_scheduler(*site, clock);
  const Fabric at_site = survey::walk(site_scheduler);

  test::ReplayTransport replay(test::read_capture(path));
  mad::Scheduler scheduler(replay, replay, {.smp_window = 1, .smps_per_device = 1});
  EXPECT_EQ(test::inventory_of(survey::walk(scheduler)), test::inventory_of(at_site));
  EXPECT_EQ(replay.unknown(), 0U);
}

TEST_F(Replay, InventsNothingBeyondTheEndOfACapture) {
  sim::Subnet subnet(sim::fat_tree(50), clock);
  capture_at_site(subnet);
  std::filesystem::resize_file(path, 24 + 200 * 322 + 100);
  test::ReplayTransport replay(test::read_capture(path));
  mad::Scheduler scheduler(replay, replay);
  EXPECT_FALSE(survey::walk(scheduler).gaps.empty());
  EXPECT_GT(replay.unknown(), 0U);
}

TEST_F(Replay, KnowsThatTheSiteWasALimitedMember) {
  Fabric truth = sim::fat_tree(4);
  for (Node& node : truth.nodes) node.ports.front().extras.edit().partitions = std::vector{PartitionKey{0x7FFF}};
  sim::Subnet subnet(truth, clock);
  ASSERT_EQ(capture_at_site(subnet).nodes[2].ports.front().counters.missing(), Cause::class_ignored);
  test::ReplayTransport replay(test::read_capture(path));
  EXPECT_EQ(read_all(replay, replay, {}).nodes[2].ports.front().counters.missing(), Cause::class_ignored);
}

}  // namespace
}  // namespace fabric_inspect::capture
