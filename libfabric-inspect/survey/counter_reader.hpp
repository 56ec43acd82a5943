#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "mad/performance.hpp"
#include "mad/scheduler.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::survey {

/// Where a port's counters are asked for.
struct CounterTarget {
  NodeId node;
  PortNumber port = 0;
  Lid lid{};
  std::optional<Guid> port_guid;
  bool wants_tick = false;  // only where we know what the Tick means
};

/// Nothing where the port has no LID, or no subnet manager has made it and the local port active.
std::optional<CounterTarget> counter_target(const Fabric& fabric, PortRef ref);

/// Reads counters with as few MADs as each device allows, and asks each device only once what that is.
class CounterReader {
 public:
  struct Result {
    std::optional<Cause> missing;
    CounterValues values;
    Instant at;              // of the answer that held the data counters
    bool is_silent = false;  // the whole device, so that its other ports are not worth asking
    std::optional<ErrorDetails> error_details;
  };
  using Handler = std::function<void(const Result&)>;

  /// It must outlive the scheduler's last step.
  explicit CounterReader(mad::Scheduler& scheduler) : scheduler_(scheduler) {}

  mad::Scheduler& scheduler() const { return scheduler_; }

  /// Every counter but those of FEC. The handler is called once, from the scheduler's step.
  void read(const CounterTarget& target, Handler handler);

  /// Whether the port can have FEC counters at all. Known once the device has been read.
  bool may_have_fec(const Fabric& fabric, PortRef ref) const;

  /// The two FEC counters. `route` leads to the port, whose FEC mode decides their layout.
  void read_fec(const CounterTarget& target, const mad::DirectedRoute& route, Handler handler);

  bool may_have_error_details(const CounterTarget& target) const;
  void read_error_details(const CounterTarget& target, Handler handler);

  std::optional<std::uint8_t> tick(const CounterTarget& target) const;

  /// After a reboot or a change of firmware, a device may count other things.
  void forget(const CounterTarget& target);

 private:
  /// A switch, or a port of an adapter with all its planes. One port can be silent while another answers.
  struct Device {
    std::optional<mad::CounterSupport> support;
    std::optional<std::uint8_t> tick;
    bool lacks_fec = false;
    bool lacks_error_details = false;
    std::vector<std::pair<CounterTarget, Handler>> waiting;  // for `support`
  };

  const Device* find(NodeId node, std::optional<Guid> port_guid) const;
  void ask_support(const CounterTarget& target, Device& device);
  void ask_counters(const CounterTarget& target, Device& device, Handler handler);

  mad::Scheduler& scheduler_;
  std::map<std::pair<NodeId, std::optional<Guid>>, Device> devices_;
};

}  // namespace fabric_inspect::survey
