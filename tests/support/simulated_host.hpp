#pragma once

#include <string>
#include <vector>

#include "host/adapters.hpp"
#include "sim/subnet.hpp"

namespace fabric_inspect::sim {

/// A machine that is the origin of one or more subnets, with the devices that Linux would give it.
///
/// An adapter with planes is two devices. The main one has one port, serves GMPs and has IsSMDisabled set, as a
/// virtual function has. The SMI device has a port for each plane, and serves only SMPs.
class Host {
 public:
  /// What a program gets by opening a port.
  struct Opening {
    Subnet* subnet;
    bool serves_smps;
    bool serves_gmps;
  };

  /// The subnet must outlast the host.
  void attach(Subnet& subnet) { subnets_.push_back(&subnet); }

  /// mlx5_N, and smiN beside it, in the order of attachment.
  std::vector<host::LocalAdapter> adapters() const;

  /// Makes a plane that serves SMPs the origin of its subnet. Nothing where there is no such port.
  std::optional<Opening> open(const std::string& adapter, PortNumber port);

 private:
  std::vector<Subnet*> subnets_;
};

}  // namespace fabric_inspect::sim
