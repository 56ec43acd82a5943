#include "support/sim_rig.hpp"

#include <sstream>

#include "saved/snapshot.hpp"

namespace fabric_inspect::test {

std::string snapshot_of(const Fabric& fabric) {
  std::ostringstream out;
  saved::write_snapshot(out, fabric);
  return out.str();
}

std::string inventory_of(Fabric fabric) {
  fabric.source = Provenance::demo;
  fabric.taken_at.reset();
  for (Node& node : fabric.nodes) node.firmware = {};
  return snapshot_of(fabric);
}

}  // namespace fabric_inspect::test
