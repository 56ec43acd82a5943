// The checks of a fabric: one table of pure functions, and one call that runs them.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "checks/finding.hpp"
#include "checks/rules.hpp"
#include "model/fabric.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::checks {

struct CheckContext;

/// What a check reads beyond the cabling.
enum class Needs : std::uint8_t {
  nothing,
  port_states,  // it also reads the counters, where there are any
  counters,     // it does half its work with one reading, and all with two
  two_readings,
  every_port,
  managers,
  routes,
  job_routes,
  partitions,
  firmware,
};

struct FabricCheck {
  std::string_view name;
  std::string_view finds;
  Needs needs;
  bool blames_cables;  // faults of such checks at one cable have one cause, and are reported as one
  Faults (*run)(const CheckContext&);
};

/// Causes come before what follows from them.
std::span<const FabricCheck> fabric_checks();

struct FabricQuestion {
  topology::Selector selector;
  std::optional<LinkRate> expected_rate;
  CheckRules rules;

  /// Whether a chosen check has this need.
  bool needs(Needs need) const;
};

/// Runs every chosen check that has its input, and lists the others as skipped. `earlier` is an earlier reading of the
/// same fabric, or null. Throws InputError only for a rail that matches nothing.
Diagnosis diagnose(const Fabric& fabric, const Fabric* earlier = nullptr, const FabricQuestion& question = {});

}  // namespace fabric_inspect::checks
