// ibwalk models: what one device of each model answers, how fast, and whether its answers agree with each other.
#pragma once

#include <iosfwd>

#include "common/run.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

Exit report_models(std::ostream& out, source::SourceOptions options, bool asks_for_registers);

}  // namespace fabric_inspect::cli
