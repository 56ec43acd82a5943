// The verdict on a fabric, live or saved, in each of its forms.
#pragma once

#include <optional>

#include "checks/fabric/doctor_case.hpp"
#include "checks/state/doctor_state.hpp"
#include "common/run.hpp"
#include "ibdoctor/options.hpp"

namespace fabric_inspect::cli {

Exit exit_for(const checks::Diagnosis& diagnosis, const DoctorOptions& options);

/// Nothing before the first run. Throws InputError for a file that is damaged, or cannot be replaced.
std::optional<checks::DoctorState> read_state_file(const DoctorOptions& options);

/// Judges, prints, and then writes the files of --save and --state.
Exit report_fabric(const checks::DoctorCase& found, const checks::DoctorState* state, const DoctorOptions& options);

}  // namespace fabric_inspect::cli
