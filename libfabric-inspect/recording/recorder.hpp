#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recording/recording_writer.hpp"

namespace fabric_inspect::recording {

struct RecorderOptions {
  Retention keep;
  /// Gets a sentence when a reader holds the file and when it lets go, and when the file has moved.
  std::function<void(const std::string&)> log = [](const std::string&) {};
  std::size_t queue_bytes = std::size_t{64} << 20;
};

/// Appends sweeps to a recording, and never waits long for it. While a reader holds the file they wait in a queue. When
/// that is full, or at the end, they go to a second recording beside it. Everything throws InputError.
class Recorder {
 public:
  Recorder(std::string path, RecorderOptions options);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Unless it has to wait, the sweep then outlasts a crash or a full disk.
  void append(std::shared_ptr<const monitor::Sweep> sweep);
  /// Writes what waits, if it can.
  void catch_up();
  /// Leaves nothing in the queue. False where a sweep was lost, now or earlier.
  bool finish();

  /// How many wait, once that has lasted a while. Any thread may ask.
  std::size_t waiting() const { return waiting_; }

 private:
  bool try_main_file();
  void spill();
  void forget_queue();

  std::string path_;
  RecorderOptions options_;
  SweepEncoder encoder_;
  std::optional<RecordingWriter> writer_;
  std::optional<RecordingWriter> spill_writer_;
  SweepEncoder::Mark before_queue_;
  std::vector<StoredSweep> queue_;
  std::size_t queued_bytes_ = 0;
  std::optional<Instant> held_since_;
  bool has_told_of_wait_ = false;
  bool has_failed_ = false;
  bool has_lost_sweeps_ = false;
  std::atomic<std::size_t> waiting_ = 0;
};

}  // namespace fabric_inspect::recording
