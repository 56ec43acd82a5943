#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "base/error.hpp"
#include "base/file.hpp"
#include "recording/recorder.hpp"
#include "recording/replay.hpp"
#include "recording/stretch_diagnosis.hpp"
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
    Recorder recorder(path, {.keep = {keep}});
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
  replay.look_through({replay.find_job("77").value().hosts}, {});
  const monitor::Frame frame = replay.frame(3);
  EXPECT_EQ(frame.topology().size(), 4U);
  EXPECT_EQ(frame.sweep->samples[1], maker.samples[2]);
  EXPECT_EQ(replay.find_job("7"), std::nullopt);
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

TEST_F(Recording, StaysWithinItsSize) {
  constexpr std::uint64_t most = 96 << 10;
  Recorder recorder(path, {.keep = {.bytes = most}});
  std::string last;
  for (unsigned i = 0; i < 700; ++i) {
    const monitor::Frame frame = maker.frame([&] {
      for (monitor::Slot slot = 0; slot < 8; ++slot)
        maker.raise(slot, Counter::tx_data, dice.between(0, 1'000'000'000));
    });
    recorder.append(frame.sweep);
    last = json_of(frame);
    ASSERT_LE(std::filesystem::file_size(path), most);
  }
  const auto kept = replay_all();
  EXPECT_THAT(kept.size(), testing::AllOf(testing::Gt(100U), testing::Lt(650U)));
  EXPECT_EQ(kept.back(), last);
}

TEST_F(Recording, SpillsWhatItsQueueCannotHoldAndLosesNothing) {
  std::vector<std::string> news, live;
  Recorder recorder(path, {.log = [&](const std::string& line) { news.push_back(line); }, .queue_bytes = 2000});
  const auto add = [&](unsigned frames) {
    for (unsigned i = 0; i < frames; ++i) {
      const monitor::Frame frame = maker.frame([&] { maker.raise(0, Counter::tx_data, 1000 + live.size()); });
      if (live.empty()) recorder.append(frame.before);
      recorder.append(frame.sweep);
      live.push_back(json_of(frame));
    }
  };
  add(2);
  {
    RecordingFile reader(path, RecordingFile::Access::read);
    reader.query("BEGIN");
    reader.query("SELECT id FROM sweeps");
    add(20);
  }
  add(2);
  EXPECT_TRUE(recorder.finish());
  EXPECT_THAT(news, testing::Contains(HasSubstr("night.db.spill")));

  std::vector<std::string> frames = replay_all();
  path += ".spill";
  const auto spilled = replay_all();
  frames.insert(frames.begin() + 2, spilled.begin(), spilled.end());
  EXPECT_EQ(frames, live);
}

TEST_F(Recording, GivesOnlyTrueFramesWhereverItIsCut) {
  const auto live = record(200);
  const std::string whole = read_file(path, 1 << 24);
  std::size_t most = live.size();
  for (std::size_t size = whole.size() - 100; size > whole.size() / 2; size -= 4500) {
    scratch.write("night.db", whole.substr(0, size));
    const auto frames = replay_all();
    EXPECT_TRUE(std::ranges::includes(live, frames)) << size;  // both are in order, by the time that they start with
    EXPECT_THAT(frames.size(), testing::AllOf(testing::Le(most), testing::Gt(20U))) << size;
    most = frames.size();
    if (most < live.size()) {
      EXPECT_THAT(Replay(path).losses().back().text, HasSubstr("lacks its last"));
    }
  }
  EXPECT_LT(most, 120U);
  EXPECT_THAT(test::message_of<InputError>([&] { record(1); }), HasSubstr("record to another file"));
}

TEST_F(Recording, GoesOnAtTheNextKeyAfterALostPage) {
  const auto live = record(200);
  std::string bytes = read_file(path, 1 << 24);
  bytes.replace(bytes.size() / 2 / 4096 * 4096, 4096, 4096, '\0');
  scratch.write("night.db", bytes);
  const auto frames = replay_all();
  EXPECT_THAT(frames, testing::IsSubsetOf(live));
  EXPECT_THAT(frames.size(), testing::AllOf(testing::Gt(100U), testing::Lt(200U)));
  EXPECT_EQ(frames.back(), live.back());
  EXPECT_THAT(Replay(path).losses().at(0).text, HasSubstr("sweeps between"));
}

TEST_F(Recording, KnowsAJobsLifetimeAndAllItsParts) {
  record(8, {}, [&](unsigned i) {
    if (i == 0 || i == 6) set_jobs({});
    if (i == 2)
      set_jobs({{"77+0", "ada", "a", {host(0)}}, {"77+1", "ada", "b", {host(2)}}, {"770", "x", "y", {host(1)}}});
    if (i == 4) maker.now.jobs = std::make_shared<monitor::JobList>(monitor::JobList{.problem = "no answer"});
  });
  const jobs::Job job = Replay(path).find_job("77").value();
  EXPECT_THAT(job.hosts, testing::ElementsAre(host(0), host(2)));
  EXPECT_EQ(job.ended.value() - job.started.value(), 5s);
  EXPECT_THAT(Replay(path).find_job("77+1").value().hosts, testing::ElementsAre(host(2)));
}

class RecordedNight : public Recording {
 protected:
  /// Frames in which nothing happens but `meanwhile`.
  void record_quietly(unsigned frames, const std::function<void(unsigned)>& meanwhile) {
    Recorder recorder(path, {});
    recorder.append(maker.take());
    for (unsigned i = 0; i < frames; ++i) {
      meanwhile(i);
      recorder.append(maker.take());
    }
  }
  StretchDiagnosis judge(std::vector<std::string> hosts = {}, std::optional<WallTime> from = {},
                         std::optional<WallTime> to = {}) const {
    Replay replay(path);
    replay.look_through({hosts}, {});
    return diagnose_stretch(replay, find_stretch(replay, from, to, ""), {{hosts}});
  }
  static std::vector<std::string_view> kinds_of(const StretchDiagnosis& judged) {
    std::vector<std::string_view> kinds;
    for (const Timeline::Entry& entry : judged.timeline.entries()) kinds.push_back(entry.kind);
    return kinds;
  }
};

TEST_F(RecordedNight, TellsInOrderWhatHappenedOnTheChosenLinksOnly) {
  const std::string victim = host(1), bystander = host(3), other = host(0);
  const auto whole = maker.now.topology;
  record_quietly(30, [&](unsigned i) {
    if (i == 5) maker.raise(1, Counter::symbol_errors, 60);
    if (i == 8) maker.raise(1, Counter::xmit_wait, 2'000'000'000);
    if (i == 10) maker.unplug(1);
    if (i == 15) maker.now.topology = whole;
  });
  const StretchDiagnosis judged = judge({victim, other});
  EXPECT_EQ(judged.diagnosis.verdict, checks::Verdict::fabric);
  EXPECT_THAT(kinds_of(judged), testing::ElementsAre("errors", "stalled", "down", "up"));
  EXPECT_EQ(judged.timeline.entries().at(2).time, test::kFirstSweep + 11s);

  EXPECT_EQ(judge({bystander, other}).diagnosis.verdict, checks::Verdict::clean);
  EXPECT_THAT(kinds_of(judge({bystander, other})), testing::IsEmpty());
  EXPECT_EQ(judge({victim, other}, test::kFirstSweep + 20s).diagnosis.verdict, checks::Verdict::clean);
  EXPECT_EQ(judge({victim, other}, {}, test::kFirstSweep + 4s).diagnosis.verdict, checks::Verdict::clean);

  // Down and back again, with no counter to show for it.
  const auto flap = judge({victim, other}, test::kFirstSweep + 10s).diagnosis;
  ASSERT_EQ(flap.verdict, checks::Verdict::fabric);
  EXPECT_THAT(flap.findings.front().faults.front().evidence, testing::StartsWith("at 2026-"));
}

TEST_F(RecordedNight, FindsABurstThatTheWholeStretchWouldThinOut) {
  record_quietly(400, [&](unsigned i) {
    if (i == 200) maker.raise(1, Counter::symbol_errors, 30);
  });
  const checks::Diagnosis diagnosis = judge().diagnosis;
  ASSERT_EQ(diagnosis.verdict, checks::Verdict::fabric);
  EXPECT_EQ(diagnosis.findings.front().check, checks::Check::link_errors);
  EXPECT_EQ(diagnosis.count(checks::Severity::error) + diagnosis.count(checks::Severity::warning), 1U);
}

TEST_F(RecordedNight, IsNotCleanAcrossABreakOrAnOutage) {
  record_quietly(5, [](unsigned) {});
  maker.now.time += 1h;
  record_quietly(
      9, [&](unsigned i) { maker.now.outage = i == 2 || i == 3 ? std::optional("the port is down") : std::nullopt; });
  const checks::Diagnosis diagnosis = judge().diagnosis;
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::unknown);
  EXPECT_THAT(diagnosis.unseen, testing::ElementsAre(HasSubstr("nothing was recorded"), HasSubstr("the port is down")));
  EXPECT_EQ(judge({}, {}, test::kFirstSweep + 5s).diagnosis.verdict, checks::Verdict::clean);
  EXPECT_EQ(judge({}, test::kFirstSweep - 1min, test::kFirstSweep + 5s).diagnosis.verdict, checks::Verdict::unknown);
  EXPECT_THAT(test::message_of<InputError>([&] { judge({}, test::kFirstSweep + 10min, test::kFirstSweep + 20min); }),
              HasSubstr("has no frame from"));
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
