#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/machine.hpp"
#include "verbs/port.hpp"

namespace fabric_inspect::rtt {

/// What one end has to work with.
struct Station {
  std::string host;
  std::vector<verbs::DevicePort> ports;
  host::Machine machine;
  host::CpuList cpus;  // those that it was given
  // Where several ranks of a job are on this host:
  unsigned seat = 0;
  unsigned seats = 1;

  bool is_crowded() const { return seats > cpus.size(); }

  /// Moves the calling thread to a core near the adapter, away from `taken`. Returns its CPU.
  std::optional<unsigned> settle_near(const std::string& adapter, std::optional<unsigned> taken) const;
};

/// Throws a Failure where there is no verbs device.
Station this_station();

}  // namespace fabric_inspect::rtt
