// A cycle of turns on the same lanes is a credit loop: under load, each link on it can wait for the next for good.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "model/switch_tables.hpp"
#include "routing/turns.hpp"

namespace fabric_inspect::routing {

struct CreditLoop {
  enum class Proof : std::uint8_t {
    certain,
    lanes_unknown,   // a cycle among ports, which lanes may break
    sample_is_free,  // lanes break every cycle among the routes that were asked about, which are not all
  };

  struct Step {
    PortRef exit;
    Flow flow;  // it goes on by the next step's exit
    std::optional<VirtualLane> lane;
    std::optional<ServiceLevel> level;
  };

  Proof proof = Proof::lanes_unknown;
  Traffic traffic = Traffic::hosts;  // the last kind that it needs
  std::vector<Step> steps;
  std::vector<PortRef> ports;  // all that send on this or any other cycle among ports
};

struct LoopVerdict {
  std::optional<CreditLoop> loop;  // the shortest of the worst kind
  bool needs_lanes = false;        // without a loop: only lanes prevent one
};

/// What a verdict needs and the fabric does not yet hold.
struct LaneQuestions {
  std::set<std::pair<PortRef, PortNumber>> tables;  // an exit, and the port that packets enter by
  std::set<ServiceLevels::key_type> levels;
};

/// Finds the cycles among ports once. Lanes and SLs are taken from the fabric as it is at each call.
class LoopSearch {
 public:
  static constexpr std::size_t kMostPaths = 4096;
  static constexpr std::size_t kMostGroups = 64;
  enum class Extent : bool { shortest_cycle, sample };

  explicit LoopSearch(const Fabric& fabric);

  /// Whether the traffic of hosts, with multicast, has a cycle among ports.
  bool has_cycle() const { return !cycles_.empty(); }
  /// None without such a cycle.
  LaneQuestions questions(Extent extent) const;
  /// Loops that need routes to or from switches are sought only where there is no other cycle, and without lanes.
  LoopVerdict verdict();

 private:
  struct Sample {
    std::vector<Flow> flows;
    bool is_all = true;
  };

  CreditLoop loop_among_ports(const Cycles& cycles) const;
  std::vector<Flow> flows_of_shortest() const;
  Sample sample() const;
  std::vector<Turn> turns_on_cycles(const Flow& flow) const;
  /// Clears `is_settled` where a lane is unknown.
  std::optional<CreditLoop> loop_among_lanes(std::span<const Flow> flows, bool& is_settled) const;

  const Fabric& fabric_;
  TurnGraph turns_;
  Cycles cycles_;
  CreditLoop shortest_;
};

}  // namespace fabric_inspect::routing
