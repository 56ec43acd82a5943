// The readings that are taken one request at a time: once by a survey, or on a slow clock by a monitor.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "mad/request.hpp"
#include "model/cause.hpp"
#include "model/reading.hpp"
#include "model/reading_kinds.hpp"
#include "survey/counter_reader.hpp"

namespace fabric_inspect::survey {

/// Where such a reading is asked for. Port 0 is the node.
struct SlowTarget : CounterTarget {
  std::optional<mad::DirectedRoute> route;  // only for a reader that needs it
};

struct SlowResult {
  /// Has the cause of any failure. A reading with a type of its own leaves it without a value.
  Reading<Gauges> gauges;
  CounterValues counters;  // that belong with the port's others
  Reading<Firmware> firmware;
  Instant at;
  bool holds_for_device = false;  // a failure, so that the device's other ports are not worth asking

  std::optional<Cause> missing() const { return firmware.was_asked() ? firmware.missing() : gauges.missing(); }
};

class SlowReader {
 public:
  using Handler = std::function<void(SlowResult)>;

  virtual ~SlowReader() = default;

  /// Whether the place can have this reading at all. Port 0 is the node.
  virtual bool applies(const Fabric& fabric, PortRef place) const = 0;
  /// Why the node must not be asked.
  virtual std::optional<Unknown> obstacle(const Node& /*node*/) const { return std::nullopt; }
  virtual bool needs_route(const Node& /*node*/) const { return false; }
  /// Calls the handler once. The target lasts until then, and may be given a newer route. The reader must outlive the
  /// scheduler's last step.
  virtual void read(const SlowTarget& target, Handler handler) = 0;

  /// The result where there is nothing but the cause.
  virtual SlowResult without_value(Unknown why) const { return {.gauges = std::move(why)}; }
};

/// Others can use the numbers of Mellanox's attributes for something else.
std::optional<Unknown> unless_mellanox(const Node& node);

class RegisterAccess;

/// Null for a kind that is read in another way.
std::unique_ptr<SlowReader> make_slow_reader(ReadingKind kind, CounterReader& counters, RegisterAccess& registers);

}  // namespace fabric_inspect::survey
