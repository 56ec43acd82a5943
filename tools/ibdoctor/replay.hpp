// ibdoctor --replay.
#pragma once

#include "checks/finding.hpp"
#include "ibdoctor/options.hpp"

namespace fabric_inspect::cli {

/// Prints the verdict on a stretch of a recording, and what happened in it.
checks::Diagnosis report_recording(const DoctorOptions& options);

}  // namespace fabric_inspect::cli
