#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "mad/port_registers.hpp"
#include "model/node.hpp"
#include "survey/physical/register_device.hpp"

namespace fabric_inspect::survey {

/// Which number means which port to a device's registers. Nothing is taken on trust: the state, width and speed that a
/// register gives for a port must be those of its PortInfo.
///
/// An adapter's port is local port 1 at its own LID. A switch's local ports are looked up in PLIB. Only a switch
/// without that is asked by InfiniBand numbers, which the register tables define and no other tool is known to use.
class PortNumbering {
 public:
  using Confirmed = std::variant<mad::PortOperation, Unknown>;
  /// The ports of a switch that are not inside it, as the walk found them.
  using Links = std::vector<std::pair<PortNumber, LinkEnd>>;

  PortNumbering(RegisterDevice& device, Clock& clock) : device_(device), clock_(clock) {}

  bool is_established() const { return is_established_; }
  void establish_for_adapter(PortNumber port) { local_ports_[port] = 1; }
  void establish_for_switch(Links links, std::function<void()> done);

  /// Why no port's registers can be trusted.
  const std::optional<Unknown>& failure() const { return failure_; }

  /// Gives the port's operation if that agrees with `link`.
  void confirm(PortNumber port, const LinkEnd& link, std::function<void(const Confirmed&)> handler);

  mad::RegisterQuery query(mad::Register which, PortNumber port) const;
  bool has_local_number(PortNumber port) const { return local_ports_.contains(port); }

 private:
  void look_up(std::uint16_t local_port);
  void compare_all();
  void judge(const RegisterAnswers& answers);

  RegisterDevice& device_;
  Clock& clock_;
  Links links_;
  std::function<void()> done_;
  std::uint16_t last_found_ = 0;
  std::map<PortNumber, std::uint16_t> local_ports_;
  std::map<PortNumber, std::pair<mad::PortOperation, Instant>> operations_;  // the newest, so that none is asked twice
  std::optional<Unknown> failure_;
  bool is_established_ = false;
};

}  // namespace fabric_inspect::survey
