// A frame with all that the views need of the frames before it. A scene never changes, so any thread may read it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "monitor/frame.hpp"
#include "monitor/journal.hpp"
#include "monitor/sweep_history.hpp"
#include "traffic/congestion.hpp"
#include "tui/model/history.hpp"
#include "tui/model/judge.hpp"
#include "tui/model/overview.hpp"

namespace fabric_inspect::tui {

/// What the views ask of a port thousands of times, close together in memory.
struct PortStatus {
  float capacity = 0;  // bytes a second; 0 where unknown
  float stall = 0;     // by stall_rank()
  std::uint32_t stale_seconds : 24 = 0;
  bool has_link : 1 = false;
  bool has_faults : 1 = false;  // by the scene's judgement
  bool is_unjudged : 1 = true;  // the checks have not yet seen what is new here
  bool is_stale : 1 = false;
  bool has_new_errors : 1 = false;  // since the start
  bool has_error_totals : 1 = false;
  bool is_saturated : 1 = false;  // an error or data counter
  bool hides_stall : 1 = false;   // PortXmitWait is saturated
};

struct ErrorTally {
  std::uint64_t count = 0;
  WallTime last;
};

/// Corrected FEC blocks a second. They mean something only beside those of comparable links.
struct Corrections {
  Shared<std::vector<float>> by_track;  // NaN where unknown
  std::array<float, kWords<Speed>.size()> median_by_speed{};

  std::optional<float> of(Track track) const;
};

/// What is in sight of a job.
struct JobPlaces {
  std::vector<std::uint32_t> hosts;  // places in TopologyIndex::hosts
  std::vector<Slot> slots;           // of those
  std::string host_list;             // of all its hosts, compressed
};

struct JobMap {
  std::vector<JobPlaces> jobs;                           // as in JobList::jobs
  std::vector<std::vector<std::uint32_t>> jobs_of_host;  // places in JobList::jobs
};

struct Scene {
  Frame frame;
  monitor::SweepWindow window;
  /// Null before the first. Where the checks take longer than a frame, it is that of an earlier one.
  std::shared_ptr<const Judgement> judgement;
  std::shared_ptr<const TopologyIndex> index;
  std::shared_ptr<const JobMap> job_map;
  std::vector<PortStatus> status;  // by slot
  bool has_unjudged_ports = true;
  std::vector<traffic::CongestionTree> congestion;
  Overview overview;

  WallTime since;  // of the tallies and the journal
  History history;
  std::map<std::pair<Track, Counter>, ErrorTally> new_errors;
  Corrections corrections;
  monitor::Journal journal;

  const Topology& topology() const { return frame.topology(); }
  Sample sample(Slot slot) const { return frame.sweep->samples[slot]; }
  WallTime time() const { return frame.sweep->time; }
  bool is_judged() const { return judgement && judgement->time == time(); }

  /// In this frame.
  std::uint64_t rise(Slot slot, Counter counter) const;
  ErrorTally tally(Slot slot, Counter counter) const;
  /// How many times as many FEC corrections as is usual at its speed.
  std::optional<double> corrections_beside_peers(Slot slot) const;
};

/// A copy of the scene with another judgement.
std::shared_ptr<const Scene> with_judgement(const Scene& scene, std::shared_ptr<const Judgement> judgement);

/// Turns frames, in order, into scenes.
class SceneBuilder {
 public:
  using Judging = std::function<std::shared_ptr<const Judgement>(const monitor::SweepWindow&)>;

  /// Without `judging`, the scene is left unjudged.
  std::shared_ptr<const Scene> add(Frame frame, const Judging& judging = {});
  /// Does ahead of the first frame what needs only its topology.
  void prepare(const std::shared_ptr<const Topology>& topology) { index(topology, {}); }

 private:
  void index(const std::shared_ptr<const Topology>& topology, const topology::LastPeers& last_peers);
  void find_port_statuses(Scene& scene);

  std::shared_ptr<const Scene> last_;
  std::shared_ptr<const TopologyIndex> index_;  // it may be ahead of the first scene
  Tracks tracks_;
  /// So that what rose is judged for half a minute to a minute.
  monitor::SweepHistory history_{2, std::chrono::seconds(30)};
  std::vector<WallTime> fresh_at_;  // by track
};

}  // namespace fabric_inspect::tui
