// The checks of one host: a table of pure functions over its facts.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "checks/fabric/check_context.hpp"
#include "checks/finding.hpp"
#include "checks/rules.hpp"
#include "host/host_facts.hpp"

namespace fabric_inspect::checks {

struct HostContext {
  const host::HostFacts& facts;
  std::optional<LinkRate> expected_rate;  // for this host
  /// The host's ports as a fabric, so that their counters are judged by the fabric's rules.
  const CheckContext& ports;
};

struct HostCheck {
  Check check;
  std::string_view finds;
  std::optional<Skipped> (*lack)(const HostContext&);  // why it cannot run; null where it always can
  Faults (*run)(const HostContext&);
};

std::span<const HostCheck> host_checks();

/// The question's selector does not count. With `earlier` facts, it also judges how far the counters rose.
Diagnosis diagnose_host(const host::HostFacts& facts, const FabricQuestion& question = {},
                        const host::HostFacts* earlier = nullptr);

/// Only the checks of ports, on what a monitor reads of a host's own.
Diagnosis diagnose_local_ports(const Evidence& evidence, const FabricQuestion& question);

// The rows that judge ports.
Faults check_host_port(const HostContext& context);
Faults check_host_link_layer(const HostContext& context);
Faults check_host_rate(const HostContext& context);
Faults check_host_flaps(const HostContext& context);
Faults check_host_errors(const HostContext& context);
Faults check_host_transport(const HostContext& context);
Faults check_host_lid(const HostContext& context);

// The rows that judge the PCI bus.
Faults check_host_adapter(const HostContext& context);
Faults check_pcie_link(const HostContext& context);
Faults check_pcie_acs(const HostContext& context);

/// Whether a port that jobs could use has a link.
bool is_in_use(const host::AdapterFacts& adapter);

/// `port` may be null.
Place local_place(const host::AdapterFacts& adapter, const host::LocalPort* port = nullptr);

}  // namespace fabric_inspect::checks
