// The checks of one host: a table of pure functions over its facts.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "checks/finding.hpp"
#include "checks/rules.hpp"
#include "host/host_facts.hpp"

namespace fabric_inspect::checks {

struct HostContext {
  const host::HostFacts& facts;
  std::optional<LinkRate> expected_rate;
};

struct HostCheck {
  std::string_view name;
  std::string_view finds;
  std::optional<Skipped> (*lack)(const host::HostFacts&);  // why it cannot run; null where it always can
  Faults (*run)(const HostContext&);
};

std::span<const HostCheck> host_checks();

Diagnosis diagnose_host(const HostContext& context, const CheckRules& rules = {});

// The rows that judge ports.
Faults check_host_port(const HostContext& context);
Faults check_host_link_layer(const HostContext& context);
Faults check_host_rate(const HostContext& context);
Faults check_host_flaps(const HostContext& context);
Faults check_host_lid(const HostContext& context);

/// `port` may be null.
Place local_place(const host::AdapterFacts& adapter, const host::LocalPort* port = nullptr);

}  // namespace fabric_inspect::checks
