// What the checks need of a live fabric beyond the walk: no more than the question calls for.
#pragma once

#include <functional>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "mad/scheduler.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::survey {

/// How long to watch the counters.
struct WatchTime {
  Duration length{};
  std::function<bool()> is_cut_short;  // may be empty
};

/// The nodes whose tables survey_for_checks() reads for all LIDs. For a job it reads only what its routes need.
std::vector<NodeIndex> nodes_with_all_routes(const Fabric& fabric, const checks::FabricQuestion& question);

/// Adds the readings that the chosen checks need to a fabric just walked. With a time to watch, the counters are read
/// twice, at least so far apart, with the other questions in between; the fabric as first read is then returned.
std::optional<Fabric> survey_for_checks(mad::Scheduler& scheduler, Fabric& fabric,
                                        const checks::FabricQuestion& question, const WatchTime& watch,
                                        const Progress& progress = {});

}  // namespace fabric_inspect::survey
