// ibwalk routes: how long the routes are, and how they spread over the links.
#pragma once

#include <iosfwd>
#include <vector>

#include "common/progress.hpp"
#include "common/run.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

Exit report_routes(std::ostream& out, const source::SourceOptions& options, bool as_json);

/// Asks every switch of a live fabric for its table, and for these readings.
void read_routing(source::Source& source, Fabric& fabric, ReadingKinds more, ProgressLine& progress);
/// Those that --hosts and --rail leave.
std::vector<PortRef> chosen_host_ports(const source::Source& source, const Fabric& fabric);
void warn_of_missing_tables(const source::Source& source);

}  // namespace fabric_inspect::cli
