#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/choices.hpp"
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

/// A Get of the performance class.
mad::Request counter_request(mad::Attribute attribute, const CounterTarget& target);

/// Changes when any error counter does, FEC's aside.
std::uint64_t error_sum(const CounterValues& values);

/// Reads counters with as few MADs as each device allows, and asks each device only once what that is.
class CounterReader {
 public:
  struct Result {
    std::optional<Cause> missing;
    CounterValues values;
    Instant at;              // of the answer that held the data counters
    bool is_silent = false;  // the whole device, so that its other ports are not worth asking
    Choices<CounterAttribute> refused;
    bool long_counters_lag = false;  // behind the short ones, so that only reading both shows what rises
  };
  using Handler = std::function<void(const Result&)>;

  /// It must outlive the scheduler's last step.
  explicit CounterReader(mad::Scheduler& scheduler) : scheduler_(scheduler) {}

  mad::Scheduler& scheduler() const { return scheduler_; }

  /// Every counter but those of FEC. The handler is called once, from the scheduler's step. Given the last error_sum(),
  /// a device that has all its counters in PortCountersExtended is asked for PortCounters only if the sum has changed.
  void read(const CounterTarget& target, Handler handler, std::optional<std::uint64_t> last_error_sum = std::nullopt);

  /// Both are known once the device has been read.
  std::optional<mad::CounterSupport> support(NodeId node, std::optional<Guid> port_guid) const;
  std::optional<std::uint8_t> tick(const CounterTarget& target) const;

  /// After a reboot or a change of firmware, a device may count other things.
  void forget(const CounterTarget& target);

 private:
  /// A switch, or a port of an adapter with all its planes. One port can be silent while another answers.
  struct Device {
    std::optional<mad::CounterSupport> support;
    std::optional<std::uint8_t> tick;
    std::vector<std::pair<CounterTarget, Handler>> waiting;  // for `support`
  };

  const Device* find(NodeId node, std::optional<Guid> port_guid) const;
  void ask_support(const CounterTarget& target, Device& device);

  mad::Scheduler& scheduler_;
  std::map<std::pair<NodeId, std::optional<Guid>>, Device> devices_;
};

}  // namespace fabric_inspect::survey
