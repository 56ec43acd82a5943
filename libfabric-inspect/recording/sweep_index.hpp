// Which sweeps a recording holds, also where a part of the file is lost.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recording/recording_file.hpp"

namespace fabric_inspect::recording {

struct IndexedSweep {
  std::int64_t id = 0;
  WallTime time;
  bool is_key = false;
  bool ends_frame = false;  // the sweep before it is here too, and of the same run
  std::int64_t topology = 0;
  std::int64_t jobs = 0;  // 0 for none
};

/// Sweeps that were written and cannot be read. An end is open where no sweep is left on that side.
struct Loss {
  std::optional<WallTime> after;
  std::optional<WallTime> before;
  std::string text;
};

struct SweepIndex {
  std::vector<IndexedSweep> sweeps;
  std::vector<Loss> losses;
};

/// Of a file that shows damage, it reads every sweep, and lists only those that are whole. Throws InputError.
SweepIndex read_sweep_index(const RecordingFile& file);

/// The JSON of a topology or of a list of jobs.
std::string read_blob(const RecordingFile& file, std::int64_t id);

}  // namespace fabric_inspect::recording
