// What a technician takes into the machine room: CSV with a row for each piece of work, in order of rack.
#pragma once

#include <iosfwd>

#include "checks/finding.hpp"
#include "diff/changes_json.hpp"

namespace fabric_inspect::exports {

/// The findings of at least that severity. Faults with one cause are one row.
void write_work_list(std::ostream& out, const checks::Diagnosis& diagnosis, checks::Severity least);

/// The missing cables of a node that is absent are one row.
void write_work_list(std::ostream& out, const diff::Comparison& comparison);

}  // namespace fabric_inspect::exports
