// ibwalk impact: what taking ports or switches out would do.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "common/run.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

Exit report_impact(std::ostream& out, const std::vector<std::string>& things, const source::SourceOptions& options,
                   bool as_json);

}
