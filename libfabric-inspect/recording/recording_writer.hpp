#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "recording/recording_file.hpp"
#include "recording/sweep_encoder.hpp"

namespace fabric_inspect::recording {

/// Puts sweeps into one file, and drops what the file is no longer to keep. Throws InputError.
class RecordingWriter {
 public:
  RecordingWriter(std::string path, Retention keep)
      : file_(std::move(path), RecordingFile::Access::append), keep_(keep) {}

  /// All in one transaction. `before` is the sweep before the first, which is written too unless the file ends with
  /// it. False, with nothing written, where a reader holds the file or it has moved.
  bool try_write(const SweepEncoder::Mark& before, std::span<const StoredSweep> sweeps);

  const RecordingFile& file() const { return file_; }

 private:
  struct KnownBlob {
    StoredSweep::Blob content;
    std::int64_t id = 0;
  };

  void insert(const StoredSweep& sweep, bool starts_run);
  RecordingFile::Value id_of(const StoredSweep::Blob& blob, KnownBlob& known);
  void make_room(const StoredSweep& sweep);
  void drop_older_than(WallTime time);
  void drop_before(std::int64_t id);

  RecordingFile file_;
  Retention keep_;
  std::uint64_t last_number_ = 0;
  KnownBlob topology_;
  KnownBlob jobs_;
};

}  // namespace fabric_inspect::recording
