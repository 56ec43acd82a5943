// What ibdoctor finds in a stretch of a recording.
#pragma once

#include "base/local_time.hpp"
#include "checks/fabric/fabric_checks.hpp"
#include "recording/stretch.hpp"
#include "recording/timeline.hpp"

namespace fabric_inspect::recording {

struct StretchDiagnosis {
  checks::Diagnosis diagnosis;
  Provenance source = Provenance::live;
  TimeSpan span;
  std::size_t frames = 0;
  Timeline timeline;
};

/// Judges the stretch as a whole, and each moment at which something happened, so that a link that came back, or a
/// burst of errors in a quiet night, still counts. Throws InputError.
StretchDiagnosis diagnose_stretch(Replay& replay, const Stretch& stretch, const checks::FabricQuestion& question);

}  // namespace fabric_inspect::recording
