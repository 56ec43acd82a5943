// Where a machine's adapters, CPUs and GPUs sit in relation to one another, as hwloc sees it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/words.hpp"
#include "host/cpus.hpp"

namespace fabric_inspect::host {

/// The smallest part of the machine that holds two devices. Nearest first.
enum class Nearness : std::uint8_t { pcie_switch, host_bridge, numa_node, package, machine };
constexpr auto words_of(Nearness) { return words("pcie_switch", "host_bridge", "numa_node", "package", "machine"); }

struct Gpu {
  std::string pci_address;          // "0000:06:00.0"
  std::optional<std::string> name;  // "cuda0", in files only: no GPU driver is asked
  std::optional<std::string> model;
};

/// A software device, such as Soft-RoCE, has only a name.
struct AdapterPlace {
  std::string name;  // "mlx5_0"
  std::optional<std::string> pci_address;
  std::optional<double> pcie_bytes_per_second;  // of its link as trained, in one direction
  std::vector<unsigned> numa_nodes;             // several where the firmware does not say which
  CpuList near_cpus;
  std::vector<Gpu> nearest_gpus;
  std::optional<Nearness> gpu_nearness;
};

struct Machine {
  std::optional<std::string> host;
  std::vector<CpuList> cores;          // the hardware threads of each, also those that this process may not use
  std::vector<AdapterPlace> adapters;  // in natural order

  const AdapterPlace* find_adapter(std::string_view name) const;
};

/// Throws AccessError.
Machine read_this_machine();

/// From the output of `lstopo FILE.xml`. Throws InputError.
Machine read_machine_xml(const std::string& path);

/// Up to `count` of the given CPUs for busy polling, on different cores where there are enough, near the adapter
/// where there are any. `taken` are those that other pollers of this machine hold: their cores come last.
CpuList choose_polling_cpus(const Machine& machine, std::string_view adapter, const CpuList& given, std::size_t count,
                            const CpuList& taken = {});

}  // namespace fabric_inspect::host
