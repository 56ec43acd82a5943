#pragma once

#include <map>
#include <optional>
#include <vector>

#include "monitor/sweep.hpp"
#include "survey/counter_reader.hpp"

namespace fabric_inspect::monitor {

/// What answers at one LID: a switch, or a port of an adapter.
struct SweptDevice {
  PortKey key;                                        // port 0 for a switch
  std::optional<survey::CounterTarget> target;        // its first port, where that can be asked
  survey::CounterReader::Device* counters = nullptr;  // of that target
  std::optional<Cause> obstacle;                      // why it cannot
  Slot first = 0, end = 0;                            // equal once it has left the topology

  // Of the sweep that is open.
  Slot next = 0;
  unsigned asking = 0;
  bool is_due = false;      // its turn has yet to start
  bool is_awaited = false;  // the sweep waits for it
  bool has_answered = false;

  bool needs_lid_check = false;  // kept by LidCheck

  // Kept by RetrySchedule.
  std::optional<Cause> silence;
  Duration pause{};  // before it is asked again
  Instant retry_at;
};

/// Requests in flight refer to them, so they never move.
using SweptDevices = std::map<PortKey, SweptDevice>;

/// What a sweep needs of a Port, close together in memory.
struct SweptPort {
  PortNumber number = 0;
  bool has_link = false;
  std::optional<LinkRate> rate;
  bool is_read = false;  // in the sweep that is open
};

std::vector<SweptPort> swept_ports(const Topology& topology);

using EarlierSlots = std::vector<std::optional<Slot>>;

struct DeviceChanges {
  std::vector<SweptDevice*> changed;  // new, or with another LID or link
  std::vector<SweptDevice*> gone;
  bool have_lids_moved = false;
};

/// Fits the devices to a new topology. One that is gone keeps its target, for the caller to forget.
DeviceChanges update_devices(SweptDevices& devices, survey::CounterReader& reader, const Topology& earlier,
                             const Topology& now, const EarlierSlots& old_slots);

/// The samples of the earlier topology, at the slots of the new one.
Samples carry_samples_over(const Samples& samples, const Topology& earlier, const Topology& now,
                           const EarlierSlots& old_slots);

}  // namespace fabric_inspect::monitor
