#include "host/host_facts.hpp"

#include <fmt/format.h>
#include <infiniband/verbs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>

#include "base/error.hpp"
#include "host/driver_counters.hpp"
#include "host/local_counters.hpp"
#include "host/machine.hpp"
#include "host/name.hpp"

namespace fabric_inspect::host {
namespace {

GpuDriver read_gpu_driver(const std::string& sysfs) {
  const std::optional<std::string> taint = read_attribute(sysfs + "/module/nvidia/taint");
  return {.is_loaded = folder_exists(sysfs + "/module/nvidia"),
          .is_open = taint && taint->find('P') == std::string::npos,  // P is for proprietary
          .has_peer_memory =
              folder_exists(sysfs + "/module/nvidia_peermem") || folder_exists(sysfs + "/module/nv_peer_mem")};
}

void find_verbs_files(const std::string& sysfs, HostFacts& facts) {
  const std::string folder = sysfs + "/class/infiniband_verbs/";
  for (const std::string& device : list_folder(folder)) {
    const auto adapter =
        std::ranges::find(facts.adapters, read_attribute(folder + device + "/ibdev").value_or(""), &AdapterFacts::name);
    if (adapter == facts.adapters.end()) continue;
    adapter->verbs_file = "/dev/infiniband/" + device;
    adapter->verbs_file_error = ::access(adapter->verbs_file->c_str(), R_OK | W_OK) == 0 ? 0 : errno;
  }
  facts.has_rdma_cm = ::access("/dev/infiniband/rdma_cm", R_OK | W_OK) == 0;
}

/// libibverbs lists only the devices for which it has loaded a provider.
void find_providers(HostFacts& facts) {
  int count = 0;
  ibv_device** devices = ::ibv_get_device_list(&count);
  if (devices == nullptr) return;
  for (ibv_device* device : std::span(devices, static_cast<std::size_t>(count))) {
    for (AdapterFacts& adapter : facts.adapters) adapter.has_provider |= adapter.name == ::ibv_get_device_name(device);
  }
  ::ibv_free_device_list(devices);
}

void find_near_cpus(HostFacts& facts) {
  try {
    const Machine machine = read_this_machine();
    for (AdapterFacts& adapter : facts.adapters) {
      if (const AdapterPlace* place = machine.find_adapter(adapter.name)) adapter.near_cpus = place->near_cpus;
    }
  } catch (const AccessError&) {  // the check is then listed as skipped
  }
}

}  // namespace

HostFacts read_host_facts(const std::string& sysfs) {
  HostFacts facts{.is_this_machine = sysfs == kSysfsRoot,
                  .locked_memory = read_locked_memory_limit(),
                  .may_exceed_locked_memory = may_exceed_locked_memory_limit(),
                  .memory_bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)),
                  .cpus = given_cpus()};
  facts.is_confined = static_cast<long>(facts.cpus.size()) < ::sysconf(_SC_NPROCESSORS_ONLN);
  facts.name = this_host_name();
  const std::vector<LocalAdapter> adapters = read_local_adapters(sysfs);
  for (const LocalAdapter& adapter : adapters) {
    AdapterFacts& added = facts.adapters.emplace_back(AdapterFacts{adapter});
    added.tells_lids = !adapter.ports.empty() && read_attribute(adapter.ports.front().path + "/lid") &&
                       read_attribute(adapter.ports.front().path + "/sm_lid");
    for (LocalPort& port : added.ports) {
      if (port.carries_data()) port.counters = read_local_counters(port, system_clock());
      if (port.carries_data()) port.driver_counters = read_driver_counters(port, system_clock());
    }
    added.pcie = read_pcie_link(adapter, "current");
    added.best_pcie = read_pcie_link(adapter, "max");
  }
  facts.pci = read_pci_bus(sysfs, adapters);
  facts.gpu_driver = read_gpu_driver(sysfs);
  if (facts.adapters.empty()) return facts;
  // hwloc is the slowest part by far, and a process that may run anywhere needs no map.
  if (facts.is_confined) find_near_cpus(facts);
  if (facts.is_this_machine) {
    find_verbs_files(sysfs, facts);
    find_providers(facts);
  }
  return facts;
}

}  // namespace fabric_inspect::host
