// Whether the hosts that stay through an outage can still reach one another.
#pragma once

#include <cstdint>
#include <vector>

#include "routing/outage.hpp"

namespace fabric_inspect::routing {

/// Two switches with hosts must keep a path that goes up and then down, since routing in a fat tree uses no other.
/// Those that never had one, as in a torus, must keep a path of any shape.
class Reachability {
 public:
  explicit Reachability(const OutageGraph& graph);

  bool holds(const Outage& outage);

  /// Whether each master subnet manager that is up still reaches a host that stays: it has to route round the outage.
  bool keeps_managers(const Outage& outage);

  /// Hosts to drain as well, so that holds(). It keeps as many as it can.
  std::vector<HostNumber> stranded_by(const Outage& outage);

  /// The steps taken so far: a measure of time that is the same on every machine.
  std::size_t steps() const { return steps_; }

 private:
  /// For each switch, a set of the switches with hosts.
  class Sets {
   public:
    Sets(std::size_t sets, std::size_t members) : width_((members + 63) / 64), words_(sets * width_) {}
    std::size_t width() const { return width_; }
    std::uint64_t* operator[](std::size_t set) { return words_.data() + set * width_; }
    const std::uint64_t* operator[](std::size_t set) const { return words_.data() + set * width_; }
    bool has(std::size_t set, std::size_t member) const { return ((*this)[set][member / 64] >> member % 64 & 1) != 0; }
    void add(std::size_t set, std::size_t member) { (*this)[set][member / 64] |= std::uint64_t{1} << member % 64; }
    void add_all(std::size_t set, std::size_t other);

   private:
    std::size_t width_;
    std::vector<std::uint64_t> words_;
  };

  using Cables = std::vector<SwitchNumber> OutageGraph::Switch::*;
  std::vector<SwitchNumber> spread(const Outage& outage, SwitchNumber start, Cables cables);
  bool has_switch_above_all(const Outage& outage);
  Sets up_and_down(const Outage& outage);
  Sets any_way(const Outage& outage);
  /// By place in `edge_`: those that stay and that it has lost. Empty for one that does not stay itself.
  Sets lost_partners(const Outage& outage);

  const OutageGraph& graph_;
  std::size_t steps_ = 0;
  std::vector<SwitchNumber> edge_;  // the switches with hosts
  SwitchNumber last_above_all_ = 0;
  Sets up_and_down_before_;
  Sets any_way_before_;
};

}  // namespace fabric_inspect::routing
