// A frame with all that the views need of the frames before it. A scene never changes, so any thread may read it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "monitor/frame.hpp"
#include "traffic/congestion.hpp"
#include "tui/model/history.hpp"
#include "tui/model/journal.hpp"
#include "tui/model/overview.hpp"

namespace fabric_inspect::tui {

/// What the views ask of a port thousands of times, close together in memory.
struct PortStatus {
  float capacity = 0;  // bytes a second; 0 where unknown
  float stall = 0;     // by stall_rank()
  float stale_seconds = 0;
  bool has_link : 1 = false;
  bool is_down : 1 = false;      // and has had a link, or is an adapter's
  bool was_up : 1 = false;       // at some time since the start
  bool is_inactive : 1 = false;  // up, and not configured
  bool is_stale : 1 = false;
  bool has_errors : 1 = false;  // within the last minute
  bool has_error_totals : 1 = false;
  bool is_saturated : 1 = false;  // an error or data counter
  bool hides_stall : 1 = false;   // PortXmitWait is saturated
};

struct ErrorTally {
  std::uint64_t count = 0;
  WallTime last;
};

/// Corrected FEC blocks a second. They mean something only beside those of like links.
struct Corrections {
  std::vector<std::optional<float>> by_track;
  std::array<float, kWords<Speed>.size()> median_by_speed{};
};

struct JobMap {
  std::vector<std::vector<std::uint32_t>> hosts_of_job;  // places in TopologyIndex::hosts
  std::vector<std::vector<std::uint32_t>> jobs_of_host;  // places in JobList::jobs
};

struct Scene {
  Frame frame;
  std::shared_ptr<const TopologyIndex> index;
  std::shared_ptr<const JobMap> job_map;
  std::vector<PortStatus> status;  // by slot
  std::vector<traffic::CongestionTree> congestion;
  Overview overview;

  WallTime since;  // of the tallies and the journal
  History history;
  std::map<std::pair<Track, Counter>, ErrorTally> new_errors;
  Corrections corrections;
  Journal journal;

  const Topology& topology() const { return frame.topology(); }
  const Sample& sample(Slot slot) const { return frame.sweep->samples[slot]; }
  WallTime time() const { return frame.sweep->time; }

  /// In this frame.
  std::uint64_t rise(Slot slot, Counter counter) const;
  ErrorTally tally(Slot slot, Counter counter) const;
  /// How many times as many FEC corrections as is usual at its speed.
  std::optional<double> corrections_beside_peers(Slot slot) const;
};

/// Turns frames, in order, into scenes.
class SceneBuilder {
 public:
  std::shared_ptr<const Scene> add(Frame frame);

 private:
  void find_port_statuses(Scene& scene);

  std::shared_ptr<const Scene> last_;
  std::map<PortKey, Track> tracks_;
  std::vector<bool> was_up_;        // by track
  std::vector<WallTime> fresh_at_;  // by track
};

}  // namespace fabric_inspect::tui
