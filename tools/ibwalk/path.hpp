// ibwalk path: one route, hop by hop.
#pragma once

#include <iosfwd>
#include <string>

#include "common/run.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

struct PathArguments {
  std::string from;
  std::string to;
};

Exit report_path(std::ostream& out, const PathArguments& arguments, const source::SourceOptions& options, bool as_json);

}  // namespace fabric_inspect::cli
