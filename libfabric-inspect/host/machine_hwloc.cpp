#include <fmt/format.h>
#include <hwloc.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <new>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "host/machine.hpp"
#include "host/sysfs.hpp"

namespace fabric_inspect::host {
namespace {

constexpr std::size_t kLargestMachineXml = 32 * kMebibyte;

struct DestroyTopology {
  void operator()(hwloc_topology_t topology) const { hwloc_topology_destroy(topology); }
};
using HwlocTopology = std::unique_ptr<hwloc_topology, DestroyTopology>;

HwlocTopology unloaded_topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw std::bad_alloc();
  // gl and opencl can hang, the GPU drivers take seconds to start, and x86 visits every CPU.
  for (const char* component : {"gl", "opencl", "cuda", "nvml", "rsmi", "levelzero", "x86"}) {
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
  }
  hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
  hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  return HwlocTopology(topology);
}

/// A set from a file can be endless.
std::vector<unsigned> members_of(hwloc_const_bitmap_t set) {
  std::vector<unsigned> members;
  if (set == nullptr) return members;
  for (int i = hwloc_bitmap_first(set), last = hwloc_bitmap_last(set); i >= 0 && i <= last;
       i = hwloc_bitmap_next(set, i)) {
    members.push_back(i);
  }
  return members;
}

std::optional<std::string> info_of(hwloc_obj_t object, const char* name) {
  const char* value = hwloc_obj_get_info_by_name(object, name);
  return value != nullptr && *value != '\0' ? std::optional(printable(value)) : std::nullopt;
}

std::string pci_address_of(hwloc_obj_t device) {
  const auto& pci = device->attr->pcidev;
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.domain, pci.bus, pci.dev, pci.func);
}

hwloc_obj_t compute_device_below(hwloc_obj_t device) {
  for (hwloc_obj_t child = device->io_first_child; child != nullptr; child = child->next_sibling) {
    if (child->type == HWLOC_OBJ_OS_DEVICE && child->attr->osdev.type == HWLOC_OBJ_OSDEV_COPROC) return child;
  }
  return nullptr;
}

/// Nearly every server has a VGA chip in its management controller, which is no GPU.
bool is_gpu(hwloc_obj_t device) {
  constexpr unsigned nvidia = 0x10de, amd = 0x1002;
  constexpr unsigned vga = 0x0300, three_d = 0x0302, other_display = 0x0380, accelerator = 0x1200;
  const auto& pci = device->attr->pcidev;
  switch (pci.class_id) {
    case three_d:
    case other_display: return true;
    case accelerator: return pci.vendor_id == amd;
    case vga: return pci.vendor_id == nvidia || compute_device_below(device) != nullptr;
    default: return false;
  }
}

Gpu gpu_of(hwloc_obj_t device) {
  Gpu gpu{.pci_address = pci_address_of(device), .model = info_of(device, "PCIDevice")};
  if (hwloc_obj_t compute = compute_device_below(device)) {
    if (compute->name != nullptr) gpu.name = printable(compute->name);
    if (const auto model = info_of(compute, "GPUModel")) gpu.model = model;
  }
  return gpu;
}

/// hwloc_get_common_ancestor_obj() compares depths, which I/O objects do not have.
hwloc_obj_t smallest_part_with(hwloc_obj_t a, hwloc_obj_t b) {
  for (; a->parent != nullptr; a = a->parent) {
    for (hwloc_obj_t above_b = b; above_b != nullptr; above_b = above_b->parent) {
      if (above_b == a) return a;
    }
  }
  return a;
}

Nearness nearness_of(hwloc_obj_t a, hwloc_obj_t b) {
  hwloc_obj_t part = smallest_part_with(a, b);
  if (part->type == HWLOC_OBJ_BRIDGE && part->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_HOST) {
    return Nearness::host_bridge;
  }
  if (hwloc_obj_type_is_io(part->type) != 0) return Nearness::pcie_switch;
  if (hwloc_bitmap_weight(part->nodeset) == 1) return Nearness::numa_node;
  for (; part != nullptr; part = part->parent) {
    if (part->type == HWLOC_OBJ_PACKAGE) return Nearness::package;
  }
  return Nearness::machine;
}

AdapterPlace place_of(hwloc_topology_t topology, hwloc_obj_t adapter, const std::vector<hwloc_obj_t>& gpus) {
  hwloc_obj_t holder = hwloc_get_non_io_ancestor_obj(topology, adapter);
  AdapterPlace place{.name = printable(adapter->name),
                     .numa_nodes = members_of(holder->nodeset),
                     .near_cpus = members_of(holder->cpuset)};
  if (adapter->parent->type == HWLOC_OBJ_PCI_DEVICE) {
    place.pci_address = pci_address_of(adapter->parent);
    const double gigabytes = adapter->parent->attr->pcidev.linkspeed;
    if (gigabytes > 0) place.pcie_bytes_per_second = 1e9 * gigabytes;
  }
  for (hwloc_obj_t gpu : gpus) {
    const Nearness nearness = nearness_of(adapter, gpu);
    if (!place.gpu_nearness || nearness < place.gpu_nearness) {
      place.gpu_nearness = nearness;
      place.nearest_gpus.clear();
    }
    if (nearness == place.gpu_nearness) place.nearest_gpus.push_back(gpu_of(gpu));
  }
  return place;
}

Machine machine_of(hwloc_topology_t topology) {
  Machine machine{.host = info_of(hwloc_get_root_obj(topology), "HostName")};
  for (hwloc_obj_t core = nullptr; (core = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_CORE, core)) != nullptr;) {
    machine.cores.push_back(members_of(core->cpuset));
  }
  std::vector<hwloc_obj_t> gpus;
  for (hwloc_obj_t device = nullptr; (device = hwloc_get_next_pcidev(topology, device)) != nullptr;) {
    if (!is_gpu(device)) continue;
    gpus.push_back(device);
  }
  for (hwloc_obj_t device = nullptr; (device = hwloc_get_next_osdev(topology, device)) != nullptr;) {
    if (device->attr->osdev.type != HWLOC_OBJ_OSDEV_OPENFABRICS || device->name == nullptr) continue;
    machine.adapters.push_back(place_of(topology, device, gpus));
  }
  std::ranges::sort(machine.adapters, natural_less, &AdapterPlace::name);
  return machine;
}

/// hwloc crashes on some damaged files, such as one without complete_cpuset, so a child tries first.
bool load_xml(hwloc_topology_t topology, const std::string& xml) {
  const auto load = [&] {
    return hwloc_topology_set_xmlbuffer(topology, xml.c_str(), static_cast<int>(xml.size() + 1)) == 0 &&
           hwloc_topology_load(topology) == 0;
  };
  const pid_t child = ::fork();
  if (child == 0) ::_exit(::prctl(PR_SET_DUMPABLE, 0) == 0 && load() ? 0 : 1);
  int status = 0;
  if (child > 0) ::waitpid(child, &status, 0);
  return status == 0 && load();
}

}  // namespace

Machine read_this_machine() {
  const HwlocTopology topology = unloaded_topology();
  if (hwloc_topology_load(topology.get()) != 0) {
    throw AccessError("hwloc cannot read this machine's topology: " + system_message(errno),
                      "check that /sys is mounted, and any HWLOC_ variables in the environment");
  }
  Machine machine = machine_of(topology.get());
  // hwloc leaves software devices out.
  for (const std::string& entry : list_folder(fmt::format("{}/class/infiniband", kSysfsRoot))) {
    if (machine.find_adapter(printable(entry)) == nullptr) machine.adapters.push_back({.name = printable(entry)});
  }
  std::ranges::sort(machine.adapters, natural_less, &AdapterPlace::name);
  return machine;
}

Machine read_machine_xml(const std::string& path) {
  std::string xml(trim(read_text_file(path, kLargestMachineXml)));
  std::erase(xml, '\r');  // hwloc's own parser takes no other line ends than Unix's
  const HwlocTopology topology = unloaded_topology();
  if (!load_xml(topology.get(), xml)) {
    throw InputError(fmt::format("{} is not a whole topology that hwloc {} can read", input_name(path), HWLOC_VERSION),
                     "write one with 'lstopo FILE.xml'; HWLOC_XML_VERBOSE=1 shows what hwloc objects to");
  }
  return machine_of(topology.get());
}

}  // namespace fabric_inspect::host
