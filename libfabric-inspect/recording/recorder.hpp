#pragma once

#include <memory>
#include <optional>
#include <string>

#include "recording/recording_file.hpp"

namespace fabric_inspect::recording {

/// Appends sweeps to a recording. Once append() has returned, the sweep outlasts a crash or a full disk.
class Recorder {
 public:
  /// With `keep`, what is older makes room for the new. Throws InputError, as does append().
  Recorder(std::string path, std::optional<Duration> keep);

  void append(std::shared_ptr<const monitor::Sweep> sweep);

 private:
  bool needs_key(const monitor::Sweep& sweep) const;
  std::int64_t add_blob(const std::string& text);
  void drop_before(WallTime time);

  RecordingFile file_;
  std::optional<Duration> keep_;
  std::shared_ptr<const monitor::Sweep> last_;
  std::int64_t topology_id_ = 0;
  std::int64_t jobs_id_ = 0;
  unsigned since_key_ = 0;
  WallTime last_key_;
};

}  // namespace fabric_inspect::recording
