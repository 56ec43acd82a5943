#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "monitor/frame.hpp"
#include "monitor/live/lasting_selection.hpp"
#include "recording/recording_file.hpp"
#include "recording/sweep_index.hpp"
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
  /// When the sweep before it ended.
  WallTime start_of(std::size_t frame) const { return rows_[frames_[frame] - 1].time; }
  /// The first frame at or after a time, else the last.
  std::size_t find(WallTime time) const;

  /// What was recorded and cannot be read. The other frames are whole.
  const std::vector<Loss>& losses() const { return losses_; }
  const std::string& path() const { return file_.path(); }

  /// Any job that ran during the recording, with all its parts. It has ended by the first sweep that lacks it.
  std::optional<jobs::Job> find_job(const std::string& id) const;

  /// As it was at a frame, whatever the selector.
  Fabric fabric_at(std::size_t frame) const;

  /// Before the first frame: they then hold only what the selector leaves, with the map's names over those recorded.
  /// The selector must match at some time, which is looked for from the frame `first` on.
  void look_through(topology::Selector selector, saved::NameMap names, std::size_t first = 0);

  /// Quickest in rising order.
  monitor::Frame frame(std::size_t index);

 private:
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
  std::string blob(std::int64_t id) const { return read_blob(file_, id); }

  RecordingFile file_;
  std::optional<ReplayFilter> filter_;
  std::vector<IndexedSweep> rows_;
  std::vector<Loss> losses_;
  std::vector<std::size_t> frames_;  // the row of each one's later sweep
  std::shared_ptr<const monitor::Sweep> loaded_;
  std::size_t loaded_row_ = 0;
};

}  // namespace fabric_inspect::recording
