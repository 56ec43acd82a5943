// An XDR port is several planes of one lane, each a link of its own, to another chip of a Quantum-3.
#pragma once

#include <map>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// The planes of one port.
struct PlanarPort {
  Link slowest;             // which speaks for all
  unsigned planes = 0;      // with those in chips that the walk had no way to
  bool lacks_chip = false;  // its switch does, although the others are joined by their inner links
};

/// By each plane's `a` end. Other cables are not in it.
std::map<PortRef, PlanarPort> find_planar_ports(const CheckContext& context);

}  // namespace fabric_inspect::checks
