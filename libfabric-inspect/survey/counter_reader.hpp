#pragma once

#include <list>
#include <map>
#include <optional>

#include "base/choices.hpp"
#include "base/list_pool.hpp"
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

  struct Device;

  /// It must outlive the scheduler's last step.
  explicit CounterReader(mad::Scheduler& scheduler) : scheduler_(scheduler) {}

  mad::Scheduler& scheduler() const { return scheduler_; }

  /// Every counter but those of FEC. The handler is called once, from the scheduler's step. Given the last error_sum(),
  /// a device that has all its counters in PortCountersExtended is asked for PortCounters only if the sum has changed.
  void read(Device& device, const CounterTarget& target, auto handler,
            std::optional<std::uint64_t> last_error_sum = std::nullopt) {
    const auto reading = pool_.append_to(device.support ? under_way_ : device.waiting);
    reading->handler.set(std::move(handler));
    begin(reading, device, target, last_error_sum);
  }
  /// It lasts as long as the reader.
  Device& device_of(const CounterTarget& target);

  /// Known once the device has been read.
  std::optional<mad::CounterSupport> support(NodeId node, std::optional<Guid> port_guid) const;

  /// After a reboot or a change of firmware, a device may count other things.
  void forget(const CounterTarget& target);

 private:
  /// One port's counters, which may come in two answers.
  struct PortReading {
    Callback<const Result&> handler;
    Device* device = nullptr;
    CounterTarget target;
    mad::CounterSupport support;
    std::optional<std::uint64_t> last_error_sum;
    unsigned answers_due = 0;
    Result result;
    std::optional<Instant> basic_at;
    CounterValues basic;  // once that is set
  };
  using Readings = std::list<PortReading>;

 public:
  /// A switch, or a port of an adapter with all its planes. One port can be silent while another answers.
  struct Device {
    std::optional<mad::CounterSupport> support;
    std::optional<std::uint8_t> tick;
    mad::DeviceQueue* queue = nullptr;
    Readings waiting;  // for `support`
  };

 private:
  const Device* find(NodeId node, std::optional<Guid> port_guid) const;
  void begin(Readings::iterator reading, Device& device, const CounterTarget& target,
             std::optional<std::uint64_t> last_error_sum);
  void ask_support(Device& device);
  void on_support(Device& device, const mad::Answer& answer);
  void start(Readings::iterator reading);
  void ask_basic(Readings::iterator reading);
  void on_extended(Readings::iterator reading, const mad::Answer& answer);
  void note(Readings::iterator reading, const mad::Answer& answer, CounterAttribute attribute);
  void finish(Readings::iterator reading);

  mad::Scheduler& scheduler_;
  std::map<std::pair<NodeId, std::optional<Guid>>, Device> devices_;
  Readings under_way_;
  ListPool<PortReading> pool_;
};

}  // namespace fabric_inspect::survey
