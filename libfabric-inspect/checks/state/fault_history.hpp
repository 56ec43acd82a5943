// Tells new faults from those that go on, and from those that have been mended.
#pragma once

#include "checks/fabric/fabric_checks.hpp"
#include "checks/state/doctor_state.hpp"

namespace fabric_inspect::checks {

/// The cables that are gone, with those that the state knows of. `state` and `earlier` may be null.
topology::LastPeers last_peers_of(const DoctorState* state, const Fabric* earlier, const Fabric& fabric);

/// Gives each fault of the diagnosis its history, and the diagnosis what was fixed. A fault whose place could not be
/// seen is kept. Returns what the next run must know. `before` is null in the first run.
DoctorState recall_faults(const DoctorState* before, const Fabric& fabric, const Fabric& lost,
                          const FabricQuestion& question, WallTime now, Diagnosis& diagnosis);

/// The same diagnosis, with only the faults of at least that severity that are new or worse, those that were fixed, and
/// what was not seen for the first time.
Diagnosis news_of(Diagnosis diagnosis, const DoctorState* before, Severity least);

}  // namespace fabric_inspect::checks
