#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "base/error.hpp"
#include "base/file.hpp"
#include "recording/recorder.hpp"
#include "recording/replay.hpp"
#include "sim/clusters.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"
#include "support/sweep_maker.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::recording {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string json_of(const monitor::Frame& frame) {
  std::ostringstream out;
  monitor::write_frame(out, frame);
  return out.str();
}

class Recording : public testing::Test {
 protected:
  /// Gives the frames as they were seen live.
  std::vector<std::string> record(unsigned frames, std::optional<Duration> keep = {},
                                  const std::function<void(unsigned)>& meanwhile = {}) {
    Recorder recorder(path, keep);
    recorder.append(maker.take());
    std::vector<std::string> seen;
    for (unsigned i = 0; i < frames; ++i) {
      const monitor::Frame frame = maker.frame([&] {
        maker.raise(dice.between(0, 3), Counter::tx_data, dice.between(0, 1'000'000'000));
        maker.raise(dice.between(0, 3), Counter::symbol_errors, dice.between(0, 2));
        if (meanwhile) meanwhile(i);
      });
      recorder.append(frame.sweep);
      seen.push_back(json_of(frame));
    }
    return seen;
  }

  std::vector<std::string> replay_all() const {
    Replay replay(path);
    std::vector<std::string> frames;
    for (std::size_t i = 0; i < replay.size(); ++i) frames.push_back(json_of(replay.frame(i)));
    return frames;
  }

  void set_jobs(std::vector<jobs::Job> jobs) {
    maker.now.jobs = std::make_shared<monitor::JobList>(monitor::JobList{std::move(jobs)});
  }
  std::string host(monitor::Slot slot) const { return std::string(maker.now.topology->node(slot).host().value()); }
  void tamper(const char* sql) const { RecordingFile(path, RecordingFile::Access::append).execute(sql); }
  std::string complaint() const {
    return test::message_of<InputError>([&] { replay_all(); });
  }

  test::Scratch scratch;
  std::string path = scratch.path() + "/night.db";
  test::SweepMaker maker{sim::fat_tree(4)};
  test::Dice dice{1};
};

TEST_F(Recording, GivesTheSameFramesInAnyOrder) {
  const auto live = record(70, {}, [&](unsigned i) {
    if (i == 20) maker.unplug(1);
    maker.now.outage = i == 30 ? std::optional("the local port is down") : std::nullopt;
  });
  EXPECT_EQ(replay_all(), live);
  Replay replay(path);
  for (const std::size_t i : {69, 0, 60, 59, 58, 20, 19, 61}) EXPECT_EQ(json_of(replay.frame(i)), live[i]) << i;
}

TEST_F(Recording, IsAppendedToWithNoFrameAcrossTheBreak) {
  auto live = record(3);
  maker.now.time += 1h;
  for (const std::string& frame : record(2)) live.push_back(frame);
  EXPECT_EQ(replay_all(), live);
  EXPECT_EQ(Replay(path).find(test::kFirstSweep + 10min), 3U);
}

TEST_F(Recording, KeepsAtLeastTheAskedTimeAndStopsGrowing) {
  const auto change_jobs = [&](unsigned i) { set_jobs({{std::to_string(i / 7), "ada", "train", {host(0)}}}); };
  record(40, 8s, change_jobs);
  const auto size = std::filesystem::file_size(path);
  const auto live = record(100, 8s, change_jobs);
  const auto kept = replay_all();
  ASSERT_THAT(kept.size(), testing::AllOf(testing::Ge(8U), testing::Le(13U)));
  EXPECT_TRUE(std::equal(kept.rbegin(), kept.rend(), live.rbegin()));
  EXPECT_LE(std::filesystem::file_size(path), size + 4096);
}

TEST_F(Recording, CanBeNarrowedToAJobThatHasEnded) {
  record(4, {}, [&](unsigned i) { i < 2 ? set_jobs({{"77", "ada", "train", {host(0), host(2)}}}) : set_jobs({}); });
  Replay replay(path);
  replay.look_through({replay.hosts_of_job("77")}, {});
  const monitor::Frame frame = replay.frame(3);
  EXPECT_EQ(frame.topology().size(), 4U);
  EXPECT_EQ(frame.sweep->samples[1], maker.now.samples[2]);
  EXPECT_THAT(test::message_of<InputError>([&] { replay.hosts_of_job("78"); }), HasSubstr("knows no job 78"));
}

TEST_F(Recording, CanBeNarrowedToAHostThatCameLater) {
  record(1);
  maker = test::SweepMaker(sim::fat_tree(6));
  record(1);
  Replay replay(path);
  replay.look_through({{host(5)}}, {});
  EXPECT_FALSE(replay.frame(0).sweep->is_complete());
  EXPECT_EQ(replay.frame(1).topology().size(), 2U);
  EXPECT_THROW(replay.look_through({{"nosuch"}}, {}), InputError);
}

TEST_F(Recording, SaysWhereToGoOnWhenFramesAreDroppedUnderAReader) {
  const auto live = record(70);
  Replay replay(path);
  record(1, 8s);
  try {
    replay.frame(0);
    FAIL();
  } catch (const FrameDropped& dropped) {
    EXPECT_EQ(dropped.oldest, 60U);
    EXPECT_EQ(json_of(replay.frame(60)), live[60]);
  }
}

TEST_F(Recording, LeavesAnyOtherFileAsItIs) {
  record(1);
  tamper("PRAGMA application_id = 7");
  for (const std::string& other : {path, scratch.write("notes.txt", "not a database\n")}) {
    const std::string before = read_file(other, 1 << 20);
    EXPECT_THAT(test::message_of<InputError>([&] { const Recorder recorder(other, {}); }),
                HasSubstr("is not a recording"));
    EXPECT_EQ(read_file(other, 1 << 20), before);
  }
}

TEST_F(Recording, HasOneWriterAtATime) {
  const Recorder first(path, {});
  EXPECT_THAT(test::message_of<InputError>([&] { const Recorder second(path, {}); }), HasSubstr("another ibtop"));
}

TEST_F(Recording, OfALaterVersionAsksForAnUpgrade) {
  record(1);
  tamper("PRAGMA user_version = 99");
  EXPECT_THAT(complaint(), HasSubstr("version 99"));
}

TEST_F(Recording, NamesItsDamage) {
  for (const char* damage :
       {"DELETE FROM sweeps WHERE id = 3", "DELETE FROM sweeps WHERE id = 1", "DELETE FROM blobs",
        "UPDATE sweeps SET samples = substr(samples, 1, 20)", "UPDATE sweeps SET time_us = -1", "DROP TABLE sweeps"}) {
    std::filesystem::remove(path);
    record(4);
    tamper(damage);
    EXPECT_THAT(complaint(), HasSubstr("is damaged")) << damage;
  }
}

}  // namespace
}  // namespace fabric_inspect::recording
