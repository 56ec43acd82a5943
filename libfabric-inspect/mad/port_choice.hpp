#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/adapters.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::mad {

/// What -C and -P say.
struct PortWish {
  std::optional<std::string> adapter;
  std::optional<PortNumber> port;
};

struct ChosenPort {
  std::string adapter;
  host::LocalPort port;

  /// "mlx5_0 port 1".
  std::string label() const;
};

/// The same port twice, except on adapters with planes: they serve SMPs and GMPs from separate devices.
struct PortChoice {
  ChosenPort smi;
  ChosenPort gsi;
};

/// The first port on the fabric that is Active, else the first whose link is up. Where none can serve, throws an
/// AccessError about the one that comes closest.
PortChoice choose_port(std::span<const host::LocalAdapter> adapters, bool has_mad_interface, const PortWish& wish);

/// The port of an earlier choice, as it is now. Any other could lie in another fabric or plane, and a reload of the
/// driver can change the names of adapters. Throws AccessError.
PortChoice choose_same_port(std::span<const host::LocalAdapter> adapters, bool has_mad_interface,
                            const PortChoice& earlier);

/// The active ports that this machine has in fabrics other than the given one, of whatever kind but Ethernet.
std::vector<ChosenPort> ports_elsewhere(std::span<const host::LocalAdapter> adapters, const Fabric& fabric);

}  // namespace fabric_inspect::mad
