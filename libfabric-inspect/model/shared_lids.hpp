#pragma once

#include <set>

#include "model/fabric.hpp"

namespace fabric_inspect {

/// Which LIDs more than one node has, each port counting with its whole range. An answer from there could be either's.
class SharedLids {
 public:
  explicit SharedLids(const Fabric& fabric);
  bool contains(Lid lid) const { return shared_.contains(lid); }
  /// Whether any of its ports is at such a LID.
  bool concerns(const Node& node) const;

 private:
  std::set<Lid> shared_;
};

}  // namespace fabric_inspect
