// The checks of a fabric: one table of pure functions, and one call that runs them.
#pragma once

#include <memory>
#include <vector>

#include "checks/check.hpp"
#include "checks/fabric/expected_rates.hpp"
#include "checks/fabric/scope.hpp"
#include "checks/rules.hpp"
#include "diff/plan/cabling_plan.hpp"
#include "model/observation.hpp"
#include "model/reading_kinds.hpp"
#include "topology/last_peers.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::diff {
struct CablingPlan;
}

namespace fabric_inspect::checks {

struct CheckContext;

struct FabricCheck {
  /// What it makes of two readings of the counters.
  enum class Rises : std::uint8_t { ignores, also_judges, needs };

  Check check;
  std::string_view finds;
  Faults (*run)(const CheckContext&);
  ReadingKinds needs;  // beyond the cabling; without one of them it is skipped
  ReadingKinds uses;   // also asked for, but it runs without
  Rises rises = Rises::ignores;
  std::optional<Skipped> (*lack)(const CheckContext&) = nullptr;  // any other reason to skip it
  bool blames_cables = false;  // faults of such checks at one cable have one cause, and are reported as one
  std::optional<Skipped> (*limit)(const CheckContext&) = nullptr;  // a part that is skipped although it runs
};

/// In the order of Check, in which causes come before what follows from them.
std::span<const FabricCheck> fabric_checks();

struct FabricQuestion {
  topology::Selector selector;
  std::optional<LinkRate> expected_rate;
  CheckRules rules;
  bool asks_physical = false;  // what a fabric already holds of those readings is judged either way
  HostRates host_rates{};      // these go before expected_rate
  std::shared_ptr<const diff::CablingPlan> plan{};
  bool is_of_one_shard = false;  // so that only a sample of the links has readings

  /// For a link of that host. A link between switches has none.
  std::optional<LinkRate> expected_rate_of(std::optional<std::string_view> host) const;

  /// What the chosen checks need or use.
  ReadingKinds readings() const;
  bool judges_rises() const;
};

/// All that the checks judge.
struct Evidence {
  const Observation& now;
  /// Oldest first. A port's errors count from the first that has its counters, and congestion from the last.
  std::vector<const Observation*> earlier;
  const topology::LastPeers& last_peers;
};

/// Runs every chosen check that has its input, and lists the others as skipped. Throws InputError only for a rail that
/// matches nothing.
Diagnosis diagnose(const Evidence& evidence, const FabricQuestion& question);

/// `earlier` is an earlier reading of the same fabric, or null.
Diagnosis diagnose(const Fabric& fabric, const Fabric* earlier = nullptr, const FabricQuestion& question = {});

/// How far a fault that was found in the whole fabric bears on the hosts of a scope.
Relevance relevance_of(const Fault& fault, const Scope& scope);

}  // namespace fabric_inspect::checks
