// How long the static routes between hosts are, and how they spread over the links between switches.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "model/fabric.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::routing {

enum class Direction : std::uint8_t { up, down, level };
constexpr auto words_of(Direction) { return words("up", "down", "level"); }

struct PortLoad {
  PortRef port;
  std::size_t destinations = 0;  // LIDs to which some host's route leaves by it; a table has more entries than that
  std::uint64_t routes = 0;
};

/// The ports that are meant to carry alike.
struct PortClass {
  unsigned tier = 0;
  Direction direction = Direction::up;
  std::vector<PortLoad> ports;
};

/// The routes that a switch sends to a neighbour which is no nearer to their destination.
struct Detour {
  NodeIndex at = 0;
  std::size_t destinations = 0;
  std::uint64_t routes = 0;
  PortRef exit;  // these four are of the worst
  PortRef to;
  unsigned links = 0;
  unsigned fewest_links = 0;
};

/// A route leads from one host port to one LID of another.
struct RouteCensus {
  struct Length {
    std::uint64_t routes = 0;
    std::uint64_t shortest = 0;  // routes that could be so long, and no shorter
  };

  std::map<unsigned, Length> lengths;  // by links, with both hosts' cables; of the routes that arrive
  std::uint64_t routes = 0;
  std::uint64_t broken = 0;
  std::uint64_t untraced = 0;
  std::vector<PortClass> classes;
  std::vector<Detour> detours;
};

RouteCensus take_census(const Fabric& fabric, const topology::Tiers& tiers, std::span<const PortRef> ends);

struct Overload {
  PortLoad load;
  const PortClass* among = nullptr;
  std::size_t usual_destinations = 0;
  bool is_beside_own_uplinks = false;  // the usual figure is an even share of its switch's, not the class's median
};

/// Only in a tree whose routes are all known: elsewhere, links differ by design.
std::vector<Overload> find_overloads(const RouteCensus& census, const topology::Tiers& tiers);

}  // namespace fabric_inspect::routing
