#include "checks/host/host_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/file.hpp"
#include "base/text.hpp"
#include "checks/fabric/counter_evidence.hpp"
#include "host/local_nodes.hpp"
#include "host/name.hpp"

namespace fabric_inspect::checks {
namespace {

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

Faults check_gpudirect(const HostContext& context) {
  const unsigned gpus = context.facts.pci->nvidia_gpus;
  const host::GpuDriver& driver = context.facts.gpu_driver;
  if (gpus == 0 || driver.has_peer_memory) return {};
  if (driver.is_open) {
    return {{.severity = Severity::note,
             .summary = "GPUDirect RDMA works only through DMA-BUF here",
             .evidence = "NVIDIA's open driver is loaded, and nvidia_peermem is not",
             .remedy = "nothing from Linux 5.12 on, with a recent NCCL or UCX; else run 'modprobe nvidia_peermem'"}};
  }
  return {{.summary = fmt::format("the host has {}, but no GPUDirect RDMA", counted(gpus, "GPU")),
           .evidence = driver.is_loaded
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

Skipped not_in_sysfs() { return {SkipCause::not_in_sysfs, "sysfs does not tell"}; }

std::optional<Skipped> unless_on_this_machine(const HostContext& context) {
  if (context.facts.is_this_machine) return std::nullopt;
  return Skipped{SkipCause::other_machine, "--sysfs shows neither /dev nor the libraries"};
}

template <auto kTells>
std::optional<Skipped> unless_an_adapter_tells(const HostContext& context) {
  const auto tells = [](const host::AdapterFacts& each) { return static_cast<bool>(each.*kTells); };
  return std::ranges::any_of(context.facts.adapters, tells) ? std::nullopt : std::optional(not_in_sysfs());
}

std::optional<Skipped> unless_counters_are_read(const HostContext& context) {
  return context.ports.held.has(ReadingKind::counters) ? std::nullopt : std::optional(not_in_sysfs());
}

std::optional<Skipped> unless_the_driver_counts(const HostContext& context) {
  return context.ports.held.has(ReadingKind::driver) ? std::nullopt : std::optional(not_in_sysfs());
}

std::optional<Skipped> unless_pci_is_seen(const HostContext& context) {
  return context.facts.pci ? std::nullopt : std::optional(not_in_sysfs());
}

std::optional<Skipped> unless_acs_can_be_read(const HostContext& context) {
  if (!context.facts.pci) return not_in_sysfs();
  const std::vector<host::PeerBridge>& bridges = context.facts.pci->peer_bridges;
  const auto is_unread = [](const host::PeerBridge& bridge) { return !bridge.redirects; };
  const auto redirects = [](const host::PeerBridge& bridge) { return bridge.redirects == true; };
  if (std::ranges::none_of(bridges, is_unread) || std::ranges::any_of(bridges, redirects)) return std::nullopt;
  return Skipped{SkipCause::no_access, "only root can read the PCIe switches' configuration"};
}

std::optional<Skipped> unless_locality_is_known(const HostContext& context) {
  const auto is_placed = [](const host::AdapterFacts& adapter) { return !adapter.near_cpus.empty(); };
  if (!context.facts.is_confined || std::ranges::any_of(context.facts.adapters, is_placed)) return std::nullopt;
  return Skipped{SkipCause::not_in_sysfs, "hwloc does not know where the adapters sit"};
}

void describe_unseen_ports(const HostContext& context, const CheckRules& rules, std::vector<std::string>& lines) {
  // Where no port has counters, their checks are listed as skipped.
  const bool judges_counters = context.ports.held.has(ReadingKind::counters) &&
                               (rules.chooses(Check::host_errors) || rules.chooses(Check::host_flaps));
  for (const host::AdapterFacts& adapter : context.facts.adapters) {
    for (const host::LocalPort& port : adapter.ports) {
      if (!port.is_on_fabric() || !port.link.has_link()) continue;
      const auto is_read = [&](Counter counter) { return port.counters && port.counters->values.has(counter); };
      if (judges_counters && std::ranges::none_of(kCableCounters, is_read)) {
        lines.push_back(fmt::format("the error counters of {} port {}: sysfs has none", adapter.name, port.number));
      }
      if (rules.chooses(Check::host_rate) && !port.link.rate()) {
        lines.push_back(fmt::format("whether {} port {} is slow: its rate reads {}", adapter.name, port.number,
                                    to_string(ReportedRate{.written = port.link.written_rate})));
      }
    }
  }
}

Diagnosis run_checks(const HostContext& context, std::span<const HostCheck> checks, const CheckRules& rules) {
  Diagnosis diagnosis{.watched = context.ports.watched};
  Faults faults;
  for (const HostCheck& check : checks) {
    std::optional<Skipped> lack = check.lack != nullptr ? check.lack(context) : std::nullopt;
    if (context.facts.adapters.empty() && check.check != Check::host_adapter)
      lack = {SkipCause::no_access, "the host has no adapter"};
    if (rules.admit(check.check, lack, diagnosis)) add_faults(faults, check.run(context), check.check);
  }
  if (diagnosis.skipped.size() == checks.size()) diagnosis.record_that_no_check_ran();
  describe_unseen_ports(context, rules, diagnosis.unseen);
  rules.ignore.apply(faults, diagnosis, context.facts.name);
  diagnosis.findings = gather_findings(std::move(faults));
  diagnosis.conclude(Verdict::host);
  return diagnosis;
}

/// As much of them as a fabric of the host's own ports holds.
host::HostFacts facts_of(const Observation& ports) {
  host::HostFacts facts{.name = host::this_host_name()};
  for (NodeIndex index = 0; index < ports.fabric.nodes.size(); ++index) {
    const Node& node = ports.fabric.nodes[index];
    host::AdapterFacts& adapter = facts.adapters.emplace_back(
        host::AdapterFacts{{.name = node.label(), .guid = node.id.guid, .board_id = node.model()}});
    adapter.instance = node.id.instance;
    for (const Port& port : node.ports) {
      adapter.tells_lids = port.address->lmc.has_value();
      adapter.ports.push_back({.number = port.number,
                               .address = port.address,
                               .link = port.link,
                               .role = port.link->is_ethernet ? host::PortRole::ethernet : host::PortRole::fabric,
                               .counters = {ports.counters({index, port.number}), std::nullopt}});
    }
  }
  return facts;
}

}  // namespace

bool is_in_use(const host::AdapterFacts& adapter) {
  return std::ranges::any_of(adapter.ports,
                             [](const host::LocalPort& port) { return port.carries_data() && port.link.has_link(); });
}

std::span<const HostCheck> host_checks() {
  // clang-format off
  static constexpr auto kChecks = std::to_array<HostCheck>({
      {Check::host_adapter, "an adapter that is missing, unreadable or without a driver", nullptr, check_host_adapter},
      {Check::host_port, "a port that is down, or up but not active", nullptr, check_host_port},
      {Check::host_lid, "an active port without a LID or a subnet manager",
       unless_an_adapter_tells<&host::AdapterFacts::tells_lids>, check_host_lid},
      {Check::host_rate, "a port slower than comparable ones, or than --expect", nullptr, check_host_rate},
      {Check::host_flaps, "a port that has often gone down since the host started",
       unless_counters_are_read, check_host_flaps},
      {Check::host_errors, "a port that has counted errors since the host started",
       unless_counters_are_read, check_host_errors},
      {Check::host_transport, "retransmissions and failed connections, by the driver's counters",
       unless_the_driver_counts, check_host_transport},
      {Check::device_files, "device files that are missing or forbidden", unless_on_this_machine, check_device_files},
      {Check::verbs_provider, "a device that libibverbs cannot drive", unless_on_this_machine, check_verbs_provider},
      {Check::locked_memory, "a low limit on this process's locked memory", nullptr, check_locked_memory},
      {Check::pcie_link, "a PCIe link below what the card can do or needs",
       unless_an_adapter_tells<&host::AdapterFacts::pcie>, check_pcie_link},
      {Check::pcie_acs, "ACS redirection between a GPU and its adapter", unless_acs_can_be_read, check_pcie_acs},
      {Check::gpudirect, "GPUs without GPUDirect RDMA", unless_pci_is_seen, check_gpudirect},
      {Check::cpu_locality, "this process's CPUs far from every adapter", unless_locality_is_known, check_cpu_locality},
      {Check::host_link_layer, "a port that is not on the InfiniBand fabric", nullptr, check_host_link_layer},
  });
  // clang-format on
  return kChecks;
}

Diagnosis diagnose_host(const host::HostFacts& facts, const FabricQuestion& question, const host::HostFacts* earlier) {
  const auto ports_of = [](const host::HostFacts& of) {
    std::vector<host::LocalAdapter> adapters(of.adapters.begin(), of.adapters.end());
    // The counters of the others only tell whether they were in use.
    for (host::LocalAdapter& adapter : adapters) {
      for (host::LocalPort& port : adapter.ports) {
        if (!port.is_on_fabric()) port.counters = {};
      }
    }
    return host::fabric_of(adapters);
  };
  const Fabric own = ports_of(facts), own_before = earlier != nullptr ? ports_of(*earlier) : Fabric();
  const Observation now(own), before(own_before);
  const topology::LastPeers none;
  const FabricQuestion whole{.rules = question.rules};
  const CheckContext ports({now, std::vector<const Observation*>(earlier != nullptr ? 1 : 0, &before), none}, whole);
  return run_checks({facts, question.expected_rate_of(facts.name), ports}, host_checks(), question.rules);
}

Diagnosis diagnose_local_ports(const Evidence& evidence, const FabricQuestion& question) {
  const CheckContext ports(evidence, question);
  const host::HostFacts facts = facts_of(evidence.now);
  const auto row = [](Check check) { return std::ranges::find(host_checks(), check, &HostCheck::check); };
  return run_checks({facts, question.expected_rate_of(facts.name), ports},
                    {row(Check::host_port), row(Check::host_transport) + 1}, question.rules);
}

}  // namespace fabric_inspect::checks
