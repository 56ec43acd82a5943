// The routes to one LID form a tree. A large fabric has tens of thousands of those, each of a thousand switches.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/routes.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::routing {

/// Grows one tree after another. forward() decides each step; this remembers, in little room, where ports lead and the
/// block of each table that was last needed, so that most steps touch nothing of the Fabric.
class RouteTree {
 public:
  explicit RouteTree(const Fabric& fabric) : fabric_(fabric), numbers_(fabric.nodes.size(), kNone) {}

  /// The end ports on a switch that send. Trees grow from the switches in the order in which they first got one.
  void add_sender(NodeIndex on_switch);
  void remove_sender(NodeIndex on_switch) { --switches_[numbers_[on_switch]].senders; }

  /// Valid until the next call.
  std::span<const RouteVisit> grow(PortRef to, Lid lid);

 private:
  /// Of a switch among those that were met.
  using Number = std::uint32_t;
  static constexpr std::uint32_t kNone = UINT32_MAX;

  struct Switch {
    NodeIndex node = 0;
    std::uint32_t senders = 0;
    std::uint32_t tree = 0, visit = 0;  // the last tree that it was in, and its place there
    std::uint32_t first_port = 0;       // in `onward_`
    std::uint16_t ports = 0;
    std::uint16_t block = UINT16_MAX;
    std::array<PortNumber, ForwardingTable::kBlockSize> exits{};  // of that block; kNoRoute where forward() must tell
    bool is_start = false;
  };

  Number number_of(NodeIndex node);
  void load_block(Switch& into, std::size_t block) const;
  /// Sets the step, and gives the switch that it leads to, or kNone where the route ends.
  Number take_step(Number at, PortRef to, Lid lid, RouteStep& step);
  Number take_new_step(Number at, PortRef to, Lid lid, RouteStep& step);
  void add_branch(Number start, PortRef to, Lid lid);

  const Fabric& fabric_;
  std::vector<Number> numbers_;  // by node
  std::vector<Switch> switches_;
  std::vector<Number> onward_;  // by port: the switch that it is known to lead to
  std::vector<Number> starts_;

  std::uint32_t tree_ = 0;
  std::vector<RouteVisit> visits_;
  std::vector<std::uint32_t> branches_;  // where each starts among the visits, and where the last ends
};

}  // namespace fabric_inspect::routing
