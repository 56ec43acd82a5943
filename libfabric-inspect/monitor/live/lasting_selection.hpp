#pragma once

#include <set>

#include "monitor/sweep.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::monitor {

/// What --hosts and --rail leave of a fabric that changes. A switch port that loses its link stays in.
class LastingSelection {
 public:
  explicit LastingSelection(topology::Selector selector) : selector_(std::move(selector)) {}

  /// Where no adapter matches, the first call throws InputError and later ones give a gap.
  topology::Selection select(const Fabric& fabric);

 private:
  topology::Selector selector_;
  bool has_matched_ = false;
  std::set<PortKey> ever_selected_;
};

}  // namespace fabric_inspect::monitor
