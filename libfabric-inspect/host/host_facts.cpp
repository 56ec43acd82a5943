#include "host/host_facts.hpp"

#include <fmt/core.h>
#include <infiniband/verbs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "host/machine.hpp"
#include "host/name.hpp"

namespace fabric_inspect::host {
namespace {

/// From "16.0 GT/s PCIe" and "16". `which` is "current" or "max".
std::optional<PcieLink> read_pcie_link(const LocalAdapter& adapter, std::string_view which) {
  const std::string start = fmt::format("{}/device/{}_link_", adapter.path, which);
  const std::string speed = read_attribute(start + "speed").value_or("");
  PcieLink link{.lanes = parse_number<unsigned>(read_attribute(start + "width").value_or("")).value_or(0)};
  std::from_chars(speed.data(), speed.data() + speed.size(), link.gigatransfers);
  // A virtual function has no link of its own.
  if (adapter.is_virtual_function || !(link.gigatransfers > 0) || link.lanes == 0 || link.lanes > 32)
    return std::nullopt;
  return link;
}

void read_pci_bus(const std::string& sysfs, HostFacts& facts) {
  const std::string folder = sysfs + "/bus/pci/devices/";
  if (!folder_exists(folder)) return;
  GpuFacts& gpus = facts.gpus.emplace();
  for (const std::string& address : list_folder(folder)) {
    const std::string kind = read_attribute(folder + address + "/class").value_or("");
    if (kind.starts_with("0x0207") || kind.starts_with("0x0c06")) facts.pci_adapters.push_back(printable(address));
    // "3D controller": cards that drive a screen are of another class.
    if (kind.starts_with("0x0302") && read_attribute(folder + address + "/vendor") == "0x10de") ++gpus.nvidia;
  }
  const std::optional<std::string> taint = read_attribute(sysfs + "/module/nvidia/taint");
  gpus.has_driver = folder_exists(sysfs + "/module/nvidia");
  gpus.has_open_driver = taint && taint->find('P') == std::string::npos;  // P is for proprietary
  gpus.has_peer_memory =
      folder_exists(sysfs + "/module/nvidia_peermem") || folder_exists(sysfs + "/module/nv_peer_mem");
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

double PcieLink::bytes_per_second() const {
  // 8b/10b through 5 GT/s, then 128b/130b; from 64 GT/s on there is no line code.
  const double share = gigatransfers <= 5 ? 0.8 : gigatransfers <= 32 ? 128.0 / 130 : 1;
  return gigatransfers * share * lanes * 1e9 / 8;
}

std::string to_string(PcieLink link) { return fmt::format("{:g} GT/s x{}", link.gigatransfers, link.lanes); }

HostFacts read_host_facts(const std::string& sysfs) {
  HostFacts facts{.is_this_machine = sysfs == kSysfsRoot,
                  .locked_memory = read_locked_memory_limit(),
                  .may_exceed_locked_memory = may_exceed_locked_memory_limit(),
                  .memory_bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)),
                  .cpus = given_cpus()};
  facts.is_confined = static_cast<long>(facts.cpus.size()) < ::sysconf(_SC_NPROCESSORS_ONLN);
  facts.name = this_host_name();
  for (const LocalAdapter& adapter : read_local_adapters(sysfs)) {
    AdapterFacts& added = facts.adapters.emplace_back(AdapterFacts{adapter});
    added.tells_lids = !adapter.ports.empty() && read_attribute(adapter.ports.front().path + "/lid") &&
                       read_attribute(adapter.ports.front().path + "/sm_lid");
    for (const LocalPort& port : adapter.ports) {
      if (port.link_layer != LinkLayer::infiniband) continue;
      const auto falls = parse_number<std::uint64_t>(read_attribute(port.path + "/counters/link_downed").value_or(""));
      if (falls) added.times_down[port.number] = *falls;
    }
    added.pcie = read_pcie_link(adapter, "current");
    added.best_pcie = read_pcie_link(adapter, "max");
  }
  read_pci_bus(sysfs, facts);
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
