// The PCI bus, as sysfs shows it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/adapters.hpp"

namespace fabric_inspect::host {

struct PcieLink {
  double gigatransfers = 0;  // a second, on each lane
  unsigned lanes = 0;

  /// In one direction, after the line code and before packet overhead.
  double bytes_per_second() const;
};

/// "16 GT/s x16".
std::string to_string(PcieLink link);

/// `which` is "current" or "max". Nothing for a virtual function, which has no link of its own.
std::optional<PcieLink> read_pcie_link(const LocalAdapter& adapter, std::string_view which);

/// A port of a PCIe switch that lies between a GPU and an adapter.
struct PeerBridge {
  std::string address;
  /// Whether Access Control Services (ACS) send traffic between the two up to the processor. Only root can read it.
  std::optional<bool> redirects;
};

struct PciBus {
  std::vector<std::string> controllers;     // addresses of InfiniBand controllers
  std::vector<std::string> without_device;  // those of them that have no RDMA device, and are not passed to a guest
  unsigned nvidia_gpus = 0;                 // for computing
  std::vector<PeerBridge> peer_bridges;
};

/// Nothing where it is not to be seen.
std::optional<PciBus> read_pci_bus(const std::string& sysfs, std::span<const LocalAdapter> adapters);

}  // namespace fabric_inspect::host
