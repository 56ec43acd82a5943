// What a reader must know about a fabric: that it is simulated, or was seen only in part.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/run.hpp"
#include "model/fabric.hpp"
#include "model/observation.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

/// On standard error, where the output itself has no room to say that the fabric is simulated.
void warn_if_simulated(const Fabric& fabric);

/// Which files of a folder were joined, and which were not.
void warn_of_notes(const Fabric& fabric, std::string_view prefix = {});

/// The first few, on standard error.
void warn_of_gaps(const Fabric& fabric, const std::vector<Gap>& gaps);

/// The same, and the readings that are missing. Gives `partial` or `clean`.
Exit warn_if_partial(const Observation& observation);

/// Reads the source's fabric, and names the other fabrics that this host is on.
Fabric read_fabric(source::Source& source, const survey::Progress& progress);

/// A sentence for each kind of reading that is missing, and each cause.
std::vector<std::string> describe_missing_readings(const Observation& observation);

}  // namespace fabric_inspect::cli
