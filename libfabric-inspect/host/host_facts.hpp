// All that decides whether this process can use the adapters well. Reading it takes no privilege and sends no MAD.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/adapters.hpp"
#include "host/cpus.hpp"
#include "host/locked_memory.hpp"
#include "host/pci.hpp"

namespace fabric_inspect::host {

struct AdapterFacts : LocalAdapter {
  std::uint32_t instance = 0;  // as in NodeId
  bool tells_lids = false;     // so that a port without a LID really has none
  std::optional<PcieLink> pcie;
  std::optional<PcieLink> best_pcie;      // of the card, not of its slot
  std::optional<std::string> verbs_file;  // such as /dev/infiniband/uverbs0
  int verbs_file_error = 0;               // an errno value, where it cannot be read and written
  bool has_provider = false;
  CpuList near_cpus;  // empty where unknown
};

struct GpuDriver {
  bool is_loaded = false;
  bool is_open = false;
  bool has_peer_memory = false;
};

struct HostFacts {
  std::string name;
  bool is_this_machine = true;  // else the devices are those of a copied tree, and their files were not looked for
  std::vector<AdapterFacts> adapters;
  std::optional<PciBus> pci;
  GpuDriver gpu_driver;
  bool has_rdma_cm = false;

  LockedMemoryLimit locked_memory;
  bool may_exceed_locked_memory = false;
  std::uint64_t memory_bytes = 0;
  CpuList cpus;              // of this process
  bool is_confined = false;  // to fewer CPUs than there are
};

HostFacts read_host_facts(const std::string& sysfs = kSysfsRoot);

}  // namespace fabric_inspect::host
