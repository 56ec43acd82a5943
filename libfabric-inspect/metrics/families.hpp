// The metrics of one sweep, by subject.
#pragma once

#include <algorithm>

#include "checks/finding.hpp"
#include "metrics/counter_series.hpp"
#include "metrics/devices.hpp"
#include "metrics/served_faults.hpp"
#include "topology/last_peers.hpp"

namespace fabric_inspect::metrics {

struct Style {
  CounterChoice counters = parse_counter_choice("default");
  bool is_run_once = false;
  Duration interval{};  // between sweeps
  topology::Shard shard{};

  /// Whether a slow reading of that time is still served in this sweep. Its turn may have been missed once.
  bool is_recent(ReadingKind kind, WallTime read_at, const monitor::Sweep& sweep) const {
    return sweep.is_saved() ||
           sweep.began_at - read_at <= 2 * (info(kind).period + std::max(interval, from_seconds(sweep.seconds)));
  }
};

/// Names, peers, rates and firmware.
void write_inventory(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style);

/// Only of ports that have a peer, and were read in this sweep.
void write_counters(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style);

/// Every gauge that has a metric's name, but for those that --counters chooses among.
void write_gauges(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style);

void write_findings(Exposition& out, const Fabric& fabric, const checks::Diagnosis& diagnosis,
                    const ServedFaults& served);

/// For alerts, which are to fire once for a cable. Only of those that are down, blamed, or have counted an error.
void write_cable_names(Exposition& out, const monitor::Sweep& sweep, const checks::Diagnosis& diagnosis,
                       const topology::LastPeers& last_peers, topology::Shard shard);

/// How the sweep went, for each device and in all. Of a sweep with an outage, this is all that there is to say.
void write_collection(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style);

}  // namespace fabric_inspect::metrics
