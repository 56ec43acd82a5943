#pragma once

#include <memory>
#include <string>
#include <vector>

#include "monitor/frame.hpp"
#include "monitor/recording_file.hpp"

namespace fabric_inspect {

/// The frames that a recording held when it was opened. Everything throws InputError where the file is at fault.
class Replay {
 public:
  /// Also throws where there is not a single frame.
  explicit Replay(std::string path);

  std::size_t size() const { return frames_.size(); }
  WallTime time_of(std::size_t frame) const { return rows_[frames_[frame]].time; }
  /// The first frame at or after a time, else the last.
  std::size_t find(WallTime time) const;

  /// Quickest in rising order.
  Frame frame(std::size_t index);

 private:
  struct Row {
    std::int64_t id;
    WallTime time;
    bool is_key;
  };

  std::shared_ptr<const Sweep> sweep_at(std::size_t row);
  void load(std::size_t row);
  std::string blob(std::int64_t id) const;

  RecordingFile file_;
  std::vector<Row> rows_;
  std::vector<std::size_t> frames_;  // the row of each one's later sweep
  std::shared_ptr<const Sweep> loaded_;
  std::size_t loaded_row_ = 0;
  std::int64_t topology_id_ = 0;
  std::int64_t jobs_id_ = 0;
};

}  // namespace fabric_inspect
