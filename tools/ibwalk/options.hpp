#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/check_options.hpp"
#include "ibwalk/diff.hpp"
#include "ibwalk/export.hpp"
#include "ibwalk/path.hpp"

namespace fabric_inspect::cli {

enum class View : std::uint8_t {
  summary,
  nodes,
  links,
  gaps,
  cables,
  sensors,
  show,
  path,
  routes,
  impact,
  diff,
  models
};

struct WalkOptions {
  View view = View::summary;
  source::SourceOptions source;
  ReadingKinds readings;
  CheckOptions checks;
  std::optional<Format> format;
  std::optional<std::string> output;
  std::vector<std::string> thing;  // of show, links or impact
  bool with_down_ports = false;
  PathArguments path;
  DiffArguments diff;
};

/// Nothing where the user wanted only help.
std::optional<WalkOptions> parse_walk_options(int argc, char** argv);

}  // namespace fabric_inspect::cli
