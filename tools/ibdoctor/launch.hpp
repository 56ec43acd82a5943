// ibdoctor launch.
#pragma once

#include "checks/finding.hpp"
#include "ibdoctor/options.hpp"
#include "launch/probe.hpp"

namespace fabric_inspect::cli {

/// Prints the verdict, and how far up the ladder it got.
checks::Diagnosis report_launch(const DoctorOptions& options);

/// The part of the process that it starts on each host.
void serve_as_probe(const launch::ProbeOrder& order);

}  // namespace fabric_inspect::cli
