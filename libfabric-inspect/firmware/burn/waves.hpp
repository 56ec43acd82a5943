// The order in which switches reboot, so that the cluster stays up.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "firmware/burn/keep_up.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::firmware {

struct WaveLimits {
  double max_loss_percent = 25;   // of the uplinks of a switch that stays up; one neighbour may always go
  double max_drain_percent = 10;  // of the hosts; those of one switch may always go
  /// How long to look for fewer waves. Counted in steps, so that a plan is the same on every machine.
  std::size_t search_steps = 20'000'000;
  std::vector<KeepUpGroup> keep_up;
};

enum class WaveKind : std::uint8_t { trial, rolling, manager, own, all_at_once };
constexpr auto words_of(WaveKind) { return words("trial", "rolling", "subnet_manager", "this_machine", "all_at_once"); }

/// One that loses the fabric, and whose host cannot be named.
struct UnnamedAdapter {
  NodeId id;
  std::string place;  // such as "leaf01 port 3"
  bool is_stranded = false;
};

/// Of a host that has to be in service during a wave, since the wave drains its partner.
struct KeptAdapter {
  NodeId id;
  std::string host;
};

struct Wave {
  WaveKind kind = WaveKind::rolling;
  std::vector<NodeId> switches;  // farthest first, so that no reset cuts the way to the next
  /// All to drain: those with a cable to one of the switches, and the stranded.
  std::vector<std::string> hosts;
  /// Those that keep their cables, but have no other way to the rest.
  std::vector<std::string> stranded;
  std::vector<UnnamedAdapter> unnamed;
  std::vector<KeptAdapter> kept_up;

  /// The hosts of those, as a Slurm host list.
  std::string kept_up_list() const;
};

/// One whose reboot alone drains hosts that must not be drained together.
struct BlockedSwitch {
  NodeId id;
  std::vector<std::string> hosts;
};

struct Schedule {
  std::vector<Wave> waves;
  std::vector<std::string> notes;      // on rules that the fabric gave no facts for
  std::vector<BlockedSwitch> blocked;  // in no wave
};

/// Each of the switches must have a PSID. The fewest waves are found by trying every way where the search's steps
/// allow; else these are the fewest that it found.
Schedule plan_waves(const Fabric& fabric, std::span<const NodeIndex> switches, const WaveLimits& limits);

/// For a full outage.
Schedule plan_one_wave(const Fabric& fabric, std::span<const NodeIndex> switches);

}  // namespace fabric_inspect::firmware
