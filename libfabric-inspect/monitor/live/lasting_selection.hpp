#pragma once

#include <set>

#include "monitor/sweep.hpp"
#include "topology/selection.hpp"
#include "topology/shard.hpp"

namespace fabric_inspect::monitor {

/// What --hosts, --rail and --shard leave of a fabric that changes. A switch port that loses its link stays in.
class LastingSelection {
 public:
  explicit LastingSelection(topology::Selector selector, topology::Shard shard = {})
      : selector_(std::move(selector)), shard_(shard) {}

  /// Where no adapter matches, the first call throws InputError and later ones give a gap.
  topology::Selection select(const Fabric& fabric);

 private:
  topology::Selection select_hosts(const Fabric& fabric);

  topology::Selector selector_;
  topology::Shard shard_;
  bool has_matched_ = false;
  std::set<PortKey> ever_selected_;
};

}  // namespace fabric_inspect::monitor
