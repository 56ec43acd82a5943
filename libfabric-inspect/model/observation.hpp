#pragma once

#include <functional>
#include <optional>

#include "model/cause.hpp"
#include "model/counters.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect {

/// A fabric and its readings at one time. They are the fabric's own, unless a subclass keeps them elsewhere, as a
/// monitor does so that it need not copy the fabric for each sweep.
class Observation {
 public:
  struct State {
    bool has_value = false;
    std::optional<Cause> missing;
  };

  explicit Observation(const Fabric& observed) : fabric(observed) {}
  virtual ~Observation() = default;

  /// A copy, since a monitor keeps them packed.
  virtual std::optional<CounterReading> counters(PortRef port) const;
  /// Nothing where there are none. This is the cheaper way to ask.
  virtual std::optional<WallTime> counters_read_at(PortRef port) const;
  virtual std::optional<Cause> counters_missing(PortRef port) const { return fabric.port(port).counters.missing(); }
  virtual const Reading<Firmware>& firmware(NodeIndex node) const { return fabric.nodes[node].firmware; }
  /// Unknown for a device that does not count it.
  virtual std::optional<Duration> uptime(NodeIndex node) const;
  /// Port 0 is the node itself.
  virtual const GaugeReadings& gauges(PortRef place) const;

  /// The kinds that may have been asked anywhere. It spares a search for each of the others.
  virtual ReadingKinds asked() const;

  /// `place` has port 0 for a reading of nodes.
  State state(ReadingKind kind, PortRef place) const;
  /// The kinds of which it holds any value.
  ReadingKinds held() const;
  /// Whether that absence leaves an answer partial.
  bool is_lack(ReadingKind kind, PortRef place, std::optional<Cause> missing) const;
  void for_each_lack(const std::function<void(ReadingKind, PortRef, Cause)>& visit) const;

  const Fabric& fabric;
};

}  // namespace fabric_inspect
