// The ports of a host, a switch, a job or a link, taken together.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tui/model/scene.hpp"

namespace fabric_inspect::tui {

/// Of the ports whose rate is known.
struct Throughput {
  std::optional<double> bytes_per_second;
  double capacity = 0;

  void add(std::optional<double> rate, double link_capacity) {
    if (!rate) return;
    bytes_per_second = bytes_per_second.value_or(0) + *rate;
    capacity += link_capacity;
  }
  std::optional<double> share() const {
    return capacity > 0 ? std::optional(std::min(1.0, *bytes_per_second / capacity)) : std::nullopt;
  }
};

struct Flows {
  Throughput tx;
  Throughput rx;

  double bytes_per_second() const { return tx.bytes_per_second.value_or(0) + rx.bytes_per_second.value_or(0); }
  std::optional<double> fuller_share() const { return std::max(tx.share(), rx.share()); }
};

struct Usage : Flows {
  std::optional<Slot> most_stalled;
  float stall = 0;  // by stall_rank()
  float stale_seconds = 0;
  // Numbers of ports.
  unsigned linked = 0, unjudged = 0, stale = 0, saturated = 0, hiding_stall = 0;
  unsigned unseen_hosts = 0;       // of a job
  checks::FaultMap::Marks faults;  // each once, worst first

  void add_faults(const checks::FaultMap::Marks& more);

  bool is_stalled() const { return stall >= traffic::kStalledShare; }
  /// For sorting: what needs attention first is greatest.
  double trouble() const;
};

/// The cheaper part of a Usage, which is all that the usual orders need of every row.
Flows flows_of(const Scene& scene, std::span<const Slot> slots);
/// As seen from one end. Where that has no rate, the other end's stands in.
Flows flows_of_link(const Scene& scene, Slot end);

Usage usage_of(const Scene& scene, std::span<const Slot> slots);

/// With the faults of the whole: a host's by its place in TopologyIndex::hosts, a job's by its place in the job list.
Usage usage_of_host(const Scene& scene, std::uint32_t host);
Usage usage_of_switch(const Scene& scene, const Group& ports);
Usage usage_of_job(const Scene& scene, std::size_t job);

Usage usage_of_link(const Scene& scene, Slot end);

/// "1 down, 2 erring", or without `counts`, "down, errors".
Line describe_faults(const checks::FaultMap::Marks& faults, bool counts);

/// "ok", "errors", "1 down, 2 stale". It is "ok" only where the checks have run and found nothing.
Line state_of(const Usage& usage, bool counts);

/// A share of the time where the tick is known, else ticks a second; "unknown" where the counter is saturated.
Line stall_of(const Scene& scene, const Usage& usage);

}  // namespace fabric_inspect::tui
