// What a monitor's slow poller has read. Few of these change from one sweep to the next, and sweeps share the rest.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/fabric.hpp"
#include "model/gauges.hpp"
#include "model/reading.hpp"

namespace fabric_inspect::monitor {

/// Of a port, or under port 0 of a node.
struct SlowSample {
  GaugeReadings gauges;
  Reading<Firmware> firmware;  // without its uptime, which boot_time gives
  std::optional<WallTime> boot_time;
  GaugeReadings previous;  // the error counts before the present ones; SlowSamples::with() keeps them, unrecorded

  bool empty() const { return gauges.empty() && !firmware.was_asked(); }
  friend bool operator==(const SlowSample& a, const SlowSample& b) {
    return a.gauges == b.gauges && a.firmware == b.firmware && a.boot_time == b.boot_time;
  }
};

/// Where in each period the node's turn comes, from 0 to 1. It spreads neighbours evenly, whatever comes and goes.
double turn_of(NodeId node);

class SlowSamples {
 public:
  using Changes = std::map<PortKey, SlowSample>;

  /// An empty one where nothing was read.
  const SlowSample& operator[](PortKey place) const;

  /// The kinds of reading that were ever asked anywhere.
  ReadingKinds asked() const { return asked_; }
  bool has_previous_readings() const { return has_previous_readings_; }

  /// An empty sample removes its place.
  SlowSamples with(const Changes& changes) const;
  /// What with() needs to make this of `earlier`.
  Changes changes_since(const SlowSamples& earlier) const;
  /// Removes the places of these nodes, which are in order.
  SlowSamples without(std::span<const NodeId> nodes) const;
  /// The same for the nodes that the fabric lacks.
  SlowSamples within(const Fabric& fabric) const;

 private:
  /// Ports in a row that have the same sample, as those of a switch mostly do.
  struct Run {
    PortKey first;
    PortNumber last;
    SlowSample sample;
  };
  /// The samples of nodes whose turns are close, so that one sweep changes few parts. In order of place.
  using Part = std::vector<Run>;
  static constexpr std::size_t kParts = 256;

  static void for_each_place(const Part* part, auto visit);
  static void append(Part& part, PortKey place, const SlowSample& sample);

  static std::size_t part_of(NodeId node) { return static_cast<std::size_t>(turn_of(node) * kParts); }

  std::array<std::shared_ptr<const Part>, kParts> parts_;
  ReadingKinds asked_;
  bool has_previous_readings_ = false;
};

}  // namespace fabric_inspect::monitor
