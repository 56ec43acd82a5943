#pragma once

#include "checks/fabric/doctor_case.hpp"
#include "ibdoctor/options.hpp"

namespace fabric_inspect::cli {

/// Reads all that the checks of the fabric need, live or from a file. Throws InputError or AccessError.
checks::DoctorCase gather_case(const DoctorOptions& options);

}  // namespace fabric_inspect::cli
