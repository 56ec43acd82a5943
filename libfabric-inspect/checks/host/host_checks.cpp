#include "checks/host/host_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/file.hpp"
#include "base/text.hpp"

namespace fabric_inspect::checks {
namespace {

bool is_in_use(const host::AdapterFacts& adapter) {
  return std::ranges::any_of(adapter.ports, [](const host::LocalPort& port) { return port.link.has_link(); });
}

Faults check_host_adapter(const HostContext& context) {
  const host::HostFacts& facts = context.facts;
  if (!facts.adapters.empty()) return {};
  const bool lacks_driver = !facts.pci_adapters.empty();
  return {{.severity = Severity::error,
           .summary = lacks_driver ? "the host's InfiniBand adapter has no driver" : "the host has no RDMA device",
           .evidence = "class/infiniband in sysfs is empty" +
                       (lacks_driver ? ", though PCI has " + list_names(facts.pci_adapters) : ""),
           .remedy = lacks_driver ? "load it (modprobe mlx5_ib), and look in dmesg"
                                  : "see whether lspci shows the adapter, and load its driver"}};
}

Faults check_device_files(const HostContext& context) {
  Faults faults;
  for (const host::AdapterFacts& adapter : context.facts.adapters) {
    if (!is_in_use(adapter) || (adapter.verbs_file && adapter.verbs_file_error == 0)) continue;
    faults.push_back({.severity = Severity::error,
                      .summary = adapter.name + " has no device file that this process can use",
                      .evidence = adapter.verbs_file ? fmt::format("{}: {}", *adapter.verbs_file,
                                                                   system_message(adapter.verbs_file_error))
                                                     : "class/infiniband_verbs in sysfs has no entry for it",
                      .remedy = !adapter.verbs_file ? "run 'modprobe ib_uverbs'"
                                : adapter.verbs_file_error == ENOENT
                                    ? "in a container, pass /dev/infiniband in; else run 'udevadm trigger'"
                                    : "give it mode 666, as rdma-core's udev rules do",
                      .kind = {.many = "adapters have no device file that this process can use", .has_one_cause = true},
                      .place = local_place(adapter)});
  }
  if (faults.empty() && !context.facts.has_rdma_cm) {
    faults.push_back({.severity = Severity::note,
                      .summary = "/dev/infiniband/rdma_cm cannot be used",
                      .evidence = "programs that connect by IP address need it; most MPIs do not",
                      .remedy = "run 'modprobe rdma_ucm'"});
  }
  return faults;
}

Faults check_verbs_provider(const HostContext& context) {
  Faults faults;
  for (const host::AdapterFacts& adapter : context.facts.adapters) {
    // libibverbs also passes over a device whose file is missing.
    if (!is_in_use(adapter) || adapter.has_provider || !adapter.verbs_file || adapter.verbs_file_error != 0) continue;
    faults.push_back(
        {.severity = Severity::error,
         .summary = "libibverbs has no provider for " + adapter.name,
         .evidence = "the kernel offers the device, and libibverbs does not list it",
         .remedy = "install ibverbs-providers (Debian) or libibverbs (Red Hat), of the same release as the library",
         .kind = {.many = "adapters have no provider in libibverbs", .has_one_cause = true},
         .place = local_place(adapter)});
  }
  return faults;
}

Faults check_locked_memory(const HostContext& context) {
  constexpr std::uint64_t kTooLittleToStart = 64 * kMebibyte;
  const host::HostFacts& facts = context.facts;
  const std::uint64_t limit = facts.locked_memory.soft;
  if (limit >= facts.memory_bytes / 2) return {};
  return {{.severity = facts.may_exceed_locked_memory ? Severity::note
                       : limit <= kTooLittleToStart   ? Severity::error
                                                      : Severity::warning,
           .summary = "locked memory is limited to " + host::describe_locked_memory(limit),
           .evidence = facts.may_exceed_locked_memory
                           ? "this process is privileged to exceed it, but jobs that inherit the limit are not"
                           : "every buffer and queue counts against it, so registering memory will fail",
           .remedy = host::how_to_raise(facts.locked_memory)}};
}

Faults check_pcie_link(const HostContext& context) {
  Faults faults;
  for (const host::AdapterFacts& adapter : context.facts.adapters) {
    if (!adapter.pcie || !is_in_use(adapter)) continue;
    // Dual-port cards are sold with less than both ports need, so only the faster one counts.
    double needed = 0;
    for (const host::LocalPort& port : adapter.ports) {
      if (port.link.rate()) needed = std::max(needed, data_bytes_per_second(*port.link.rate()));
    }
    const double has = adapter.pcie->bytes_per_second();
    const bool is_below_card = adapter.best_pcie && has < adapter.best_pcie->bytes_per_second();
    if (has >= needed && !is_below_card) continue;
    const std::string what = has < needed ? "too slow for its port" : "slower than the card can do";
    faults.push_back(
        {.severity = has < needed ? Severity::warning : Severity::note,
         .summary = fmt::format("the PCIe link of {} is {}: {}", adapter.name, what, to_string(*adapter.pcie)),
         .evidence = fmt::format("it carries {:.1f} GB/s, and the port {:.1f} GB/s{}", has / 1e9, needed / 1e9,
                                 is_below_card ? "; the card can do " + to_string(*adapter.best_pcie) : ""),
         .remedy = is_below_card ? "reseat the card, or move it to a slot that is as wide and fast as it is"
                                 : "expect no more than PCIe carries",
         .kind = {"adapters have a PCIe link " + what},
         .place = local_place(adapter)});
  }
  return faults;
}

Faults check_gpudirect(const HostContext& context) {
  const host::GpuFacts& gpus = *context.facts.gpus;
  if (gpus.nvidia == 0 || gpus.has_peer_memory) return {};
  if (gpus.has_open_driver) {
    return {{.severity = Severity::note,
             .summary = "GPUDirect RDMA works only through DMA-BUF here",
             .evidence = "NVIDIA's open driver is loaded, and nvidia_peermem is not",
             .remedy = "nothing from Linux 5.12 on, with a recent NCCL or UCX; else run 'modprobe nvidia_peermem'"}};
  }
  return {{.summary = fmt::format("the host has {}, but no GPUDirect RDMA", counted(gpus.nvidia, "GPU")),
           .evidence = gpus.has_driver
                           ? "nvidia_peermem is not loaded, so data takes a detour through the host's memory"
                           : "NVIDIA's driver is not loaded",
           .remedy = "run 'modprobe nvidia_peermem'"}};
}

Faults check_cpu_locality(const HostContext& context) {
  const host::HostFacts& facts = context.facts;
  std::vector<std::string> far;
  for (const host::AdapterFacts& adapter : facts.adapters) {
    if (!is_in_use(adapter) || adapter.near_cpus.empty()) continue;
    if (std::ranges::find_first_of(facts.cpus, adapter.near_cpus) != facts.cpus.end()) return {};
    far.push_back(fmt::format("{} is near CPUs {}", adapter.name, host::describe_cpus(adapter.near_cpus)));
  }
  if (far.empty()) return {};
  // With one adapter and two sockets, half of any job's ranks are like this.
  return {{.severity = Severity::note,
           .summary = "this process runs on CPUs that are far from every adapter",
           .evidence = fmt::format("it has CPUs {}; {}", host::describe_cpus(facts.cpus), join(far)),
           .remedy = "bind the ranks that communicate most near an adapter"}};
}

std::optional<Skipped> unless_on_this_machine(const host::HostFacts& facts) {
  if (facts.is_this_machine) return std::nullopt;
  return Skipped{SkipCause::other_machine, "--sysfs shows neither /dev nor the libraries"};
}

template <auto kTells>
std::optional<Skipped> unless_an_adapter_tells(const host::HostFacts& facts) {
  if (std::ranges::any_of(facts.adapters,
                          [](const host::AdapterFacts& each) { return static_cast<bool>(each.*kTells); })) {
    return std::nullopt;
  }
  return Skipped{SkipCause::not_in_sysfs, "sysfs does not tell"};
}

std::optional<Skipped> unless_falls_are_counted(const host::HostFacts& facts) {
  const auto counts = [](const host::AdapterFacts& adapter) { return !adapter.times_down.empty(); };
  if (std::ranges::any_of(facts.adapters, counts)) return std::nullopt;
  return Skipped{SkipCause::not_in_sysfs, "sysfs does not tell"};
}

std::optional<Skipped> unless_pci_is_seen(const host::HostFacts& facts) {
  return facts.gpus ? std::nullopt : std::optional(Skipped{SkipCause::not_in_sysfs, "sysfs does not tell"});
}

std::optional<Skipped> unless_locality_is_known(const host::HostFacts& facts) {
  const auto is_placed = [](const host::AdapterFacts& adapter) { return !adapter.near_cpus.empty(); };
  if (!facts.is_confined || std::ranges::any_of(facts.adapters, is_placed)) return std::nullopt;
  return Skipped{SkipCause::not_in_sysfs, "hwloc does not know where the adapters sit"};
}

}  // namespace

std::span<const HostCheck> host_checks() {
  // clang-format off
  static constexpr auto kChecks = std::to_array<HostCheck>({
    {"host-adapter", "no RDMA device, or none with a driver", nullptr, check_host_adapter},
    {"host-port", "a port that is down, or up but not active", nullptr, check_host_port},
    {"host-lid", "an active port without a LID or a subnet manager",
     unless_an_adapter_tells<&host::AdapterFacts::tells_lids>, check_host_lid},
    {"host-rate", "a port slower than its like, or than --expect", nullptr, check_host_rate},
    {"host-flaps", "a port that has often gone down since the host started", unless_falls_are_counted, check_host_flaps},
    {"device-files", "device files that are missing or forbidden", unless_on_this_machine, check_device_files},
    {"verbs-provider", "a device that libibverbs cannot drive", unless_on_this_machine, check_verbs_provider},
    {"locked-memory", "a low limit on this process's locked memory", nullptr, check_locked_memory},
    {"pcie-link", "a PCIe link below what the adapter can do or needs",
     unless_an_adapter_tells<&host::AdapterFacts::pcie>, check_pcie_link},
    {"gpudirect", "GPUs without GPUDirect RDMA", unless_pci_is_seen, check_gpudirect},
    {"cpu-locality", "this process's CPUs far from every adapter", unless_locality_is_known, check_cpu_locality},
    {"host-link-layer", "a port that is Ethernet", nullptr, check_host_link_layer},
  });
  // clang-format on
  return kChecks;
}

Diagnosis diagnose_host(const HostContext& context, const CheckRules& rules) {
  Diagnosis diagnosis;
  Faults faults;
  for (const HostCheck& check : host_checks()) {
    std::optional<Skipped> lack = check.lack != nullptr ? check.lack(context.facts) : std::nullopt;
    if (context.facts.adapters.empty() && check.run != check_host_adapter)
      lack = {SkipCause::no_access, "the host has no adapter"};
    if (rules.admit(check.name, lack, diagnosis)) add_faults(faults, check.run(context), check.name);
  }
  if (diagnosis.skipped.size() == host_checks().size()) diagnosis.record_that_no_check_ran();
  diagnosis.accepted = drop_accepted(faults, rules.ignore, context.facts.name);
  diagnosis.findings = gather_findings(std::move(faults));
  diagnosis.conclude(Verdict::host);
  return diagnosis;
}

}  // namespace fabric_inspect::checks
