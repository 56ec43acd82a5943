#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "monitor/frame.hpp"
#include "monitor/live/lasting_selection.hpp"
#include "recording/recording_file.hpp"
#include "saved/name_map.hpp"

namespace fabric_inspect::recording {

/// A recorder with --keep has dropped a frame since the file was opened.
struct FrameDropped : InputError {
  FrameDropped(const std::string& cause, std::size_t oldest_left) : InputError(cause), oldest(oldest_left) {}
  std::size_t oldest;
};

/// The frames that a recording held when it was opened. Everything throws InputError where the file is at fault.
class Replay {
 public:
  /// Also throws where there is not a single frame.
  explicit Replay(std::string path);

  std::size_t size() const { return frames_.size(); }
  WallTime time_of(std::size_t frame) const { return rows_[frames_[frame]].time; }
  /// The first frame at or after a time, else the last.
  std::size_t find(WallTime time) const;

  /// Of any job that ran during the recording.
  std::vector<std::string> hosts_of_job(const std::string& id) const;

  /// Before the first frame: they then hold only what the selector leaves, with the map's names over those recorded.
  /// The selector must match at some time.
  void look_through(topology::Selector selector, saved::NameMap names);

  /// Quickest in rising order.
  monitor::Frame frame(std::size_t index);

 private:
  struct Row {
    std::int64_t id;
    WallTime time;
    bool is_key;
  };

  struct ReplayFilter {
    monitor::LastingSelection selection;
    saved::NameMap names;
    std::shared_ptr<const monitor::Topology> whole;
    std::shared_ptr<const monitor::Topology> part;
  };

  std::shared_ptr<const monitor::Sweep> filtered(std::shared_ptr<const monitor::Sweep> sweep);
  std::shared_ptr<const monitor::Sweep> sweep_at(std::size_t row);
  void load(std::size_t row);
  [[noreturn]] void report_dropped(std::size_t row) const;
  std::string blob(std::int64_t id) const;

  RecordingFile file_;
  std::optional<ReplayFilter> filter_;
  std::vector<Row> rows_;
  std::vector<std::size_t> frames_;  // the row of each one's later sweep
  std::shared_ptr<const monitor::Sweep> loaded_;
  std::size_t loaded_row_ = 0;
  std::int64_t topology_id_ = 0;
  std::int64_t jobs_id_ = 0;
};

}  // namespace fabric_inspect::recording
