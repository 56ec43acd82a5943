#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/words.hpp"
#include "monitor/sweep.hpp"

namespace fabric_inspect::monitor {

enum class EventKind : std::uint8_t {
  down,
  up,
  rate,
  errors,
  silent,
  answering,
  gone,
  arrived,
  lid,
  manager,
  outage,
  recovery
};
constexpr auto words_of(EventKind) {
  return words("down", "up", "rate", "errors", "silent", "answering", "gone", "arrived", "lid", "manager", "outage",
               "recovery");
}

struct Event {
  EventKind kind;
  std::optional<PortKey> at;
  std::string text;
};

/// What changed between two sweeps, errors aside. Many of one kind become the first few, and one that counts the rest.
std::vector<Event> find_events(const Sweep& before, const Sweep& after);

/// "leaf01 port 3 - node01 port 1", or the one end that is known.
std::string describe_link(const Fabric& fabric, PortRef end);

}  // namespace fabric_inspect::monitor
