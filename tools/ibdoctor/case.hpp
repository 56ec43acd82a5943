#pragma once

#include "checks/fabric/doctor_case.hpp"
#include "ibdoctor/options.hpp"

namespace fabric_inspect::cli {

/// Reads all that the checks of the fabric need, live or from a file. `last_reading` is that of a state file, or
/// null; --since goes before it. Throws InputError or AccessError.
checks::DoctorCase gather_case(const DoctorOptions& options, const Fabric* last_reading = nullptr);

}  // namespace fabric_inspect::cli
