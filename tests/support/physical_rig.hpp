#pragma once

#include <functional>
#include <string_view>

#include "sim/physical_layer.hpp"
#include "support/sim_rig.hpp"

namespace fabric_inspect::test {

/// Two Quantum-2 leaves and a spine, each with an aggregation node:
///
///   gpu1 to gpu8      ConnectX-7 with transceivers, on ports 1 to 4 of leaf1 and of leaf2
///   store1, store2    ConnectX-6, on the two branches of a splitter from leaf1's ports 5 and 6
///   each leaf         ports 33 and 34 to the spine
Fabric ndr_pod();

/// A simulated subnet whose modules, error rates and sensors are read by MADs.
struct PhysicalRig : SimRig {
  explicit PhysicalRig(Fabric truth = ndr_pod()) : SimRig(std::move(truth)) {}

  /// Port 0 is the whole node.
  PortRef at(std::string_view node, PortNumber port = 1) const;
  sim::PhysicalLayer& layer() { return subnet.physical(); }
  sim::Chassis& chassis(std::string_view node) { return layer().chassis(at(node).node); }

  /// Walks, and takes the readings of --physical into `seen`.
  const Fabric& read(const std::function<void()>& after_the_walk = [] {});
  const Reading<Gauges>& reading(ReadingKind kind, std::string_view node, PortNumber port = 1) const;
  const Reading<Gauges>& module(std::string_view node, PortNumber port = 1) const {
    return reading(ReadingKind::module, node, port);
  }
  const Reading<Gauges>& rates(std::string_view node, PortNumber port = 1) const {
    return reading(ReadingKind::physical, node, port);
  }
  const Reading<Gauges>& sensors(std::string_view node) const { return reading(ReadingKind::sensors, node, 0); }

  Fabric seen;
};

}  // namespace fabric_inspect::test
