#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mad/modules.hpp"
#include "survey/physical/port_numbering.hpp"
#include "survey/slow_reader.hpp"

namespace fabric_inspect::survey {

/// What the readers of modules, error rates and sensors have learnt of each device, and share. They read one thing at a
/// time of any node, which SlowQueue sees to.
class RegisterAccess {
 public:
  struct Device {
    Device(mad::Scheduler& scheduler, const CounterTarget& address)
        : registers(scheduler, address), numbering(registers, scheduler.clock()), since(scheduler.clock().now()) {}

    /// Why none of its ports is worth asking.
    std::optional<Unknown> port_failure() const {
      return registers.failure() ? registers.failure() : numbering.failure();
    }

    RegisterDevice registers;
    PortNumbering numbering;
    std::optional<mad::PowerUnit> power_unit;
    std::optional<mad::RegisterBlock> identity;
    std::optional<bool> serves_cable_info;
    Instant since;
    bool was_reset = false;
  };

  explicit RegisterAccess(mad::Scheduler& scheduler) : scheduler_(scheduler) {}

  mad::Scheduler& scheduler() const { return scheduler_; }
  /// It must last until the next call.
  void use(const Fabric& fabric);
  /// Null once it has left the fabric.
  const Node* node(NodeId id) const;

  /// Calls the handler when the device's capability is known.
  void open(const SlowTarget& target, std::function<void(Device&)> handler);
  /// The same, and that its registers mean the target's port.
  void open_port(const SlowTarget& target, std::function<void(Device&, const PortNumbering::Confirmed&)> handler);

  /// So that GeneralInfo is not asked for twice.
  void note_general_info(const SlowTarget& target, const mad::Answer& answer) {
    device_at(target).registers.note_general_info(answer);
  }
  /// After a reset a device may run other firmware.
  void forget(NodeId node);
  bool announces_registers(NodeId node) const;

  /// Stamps a reading with the time. One that holds nothing becomes its cause.
  SlowResult result_of(Gauges gauges, const RegisterAnswers& answers) const;
  SlowResult failure(Unknown why, bool holds_for_device) const;

  /// Serial numbers, by which misnumbered_ports() compares the ends of cables. Empty for none.
  void note_serial(PortKey port, std::string_view serial);
  /// The node's ports whose registers have proved to be those of others.
  std::vector<PortNumber> misnumbered_ports(NodeId id) const;

 private:
  Device& device_at(const SlowTarget& target);
  std::string_view serial_at(PortKey port) const;

  mad::Scheduler& scheduler_;
  const Fabric* fabric_ = nullptr;
  std::map<NodeId, std::map<std::optional<Guid>, std::unique_ptr<Device>>> devices_;
  std::map<PortKey, std::string> serials_;
};

/// What the readers of registers have in common.
class RegisterReader : public SlowReader {
 public:
  explicit RegisterReader(RegisterAccess& access) : access_(access) {}

  bool applies(const Fabric& fabric, PortRef place) const override;
  std::optional<Unknown> obstacle(const Node& node) const override { return unless_mellanox(node); }

 protected:
  RegisterAccess& access() const { return access_; }

 private:
  RegisterAccess& access_;
};

std::unique_ptr<SlowReader> make_module_reader(RegisterAccess& access);
std::unique_ptr<SlowReader> make_error_rate_reader(RegisterAccess& access);
std::unique_ptr<SlowReader> make_sensor_reader(RegisterAccess& access);

}  // namespace fabric_inspect::survey
