#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "checks/fabric/fabric_checks.hpp"
#include "metrics/families.hpp"
#include "metrics/link_states.hpp"
#include "monitor/sweep_history.hpp"

namespace fabric_inspect::metrics {

/// Turns one sweep after another into metrics.
class Exporter {
 public:
  /// The checks judge what rose over so many sweeps, so that a scraper that is slower than they are misses nothing.
  static constexpr std::size_t kSweepsJudged = 4;

  Exporter(Style style, checks::FabricQuestion question);

  /// As an earlier reading for the checks, without writing it.
  void remember(std::shared_ptr<const monitor::Sweep> sweep) { history_.add(std::move(sweep)); }

  /// All but what write_status() adds.
  void write(Exposition& out, const std::shared_ptr<const monitor::Sweep>& sweep);

 private:
  Style style_;
  checks::FabricQuestion question_;
  monitor::SweepHistory history_{kSweepsJudged, {}};
  std::shared_ptr<const monitor::Topology> topology_;  // that these two are of
  std::optional<Devices> devices_;
  std::optional<LinkStates> links_;
};

}  // namespace fabric_inspect::metrics
