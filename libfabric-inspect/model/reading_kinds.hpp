// The one table of what can be asked after the walk. Options, completeness, the checks' needs, snapshots and the
// monitor's slow poller all read it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/choices.hpp"
#include "model/counters.hpp"

namespace fabric_inspect {

enum class ReadingKind : std::uint8_t {
  counters,
  fec,
  error_details,
  firmware,
  routes,
  partitions,
  module,
  physical,
  sensors,
  driver,
  multicast,
  adaptive_routing,
  lane_tables,  // after all that decides which are needed
};
/// Each is also the reading's member in a snapshot.
constexpr auto words_of(ReadingKind) {
  return words("counters", "fec", "error_details", "firmware", "routes", "partitions", "module", "physical", "sensors",
               "driver", "multicast", "adaptive_routing", "lane_tables");
}
using ReadingKinds = Choices<ReadingKind>;

struct ReadingInfo {
  enum class Of : bool { port, node };
  enum class Lack : std::uint8_t {
    always,            // every cabled port must have it
    unless_by_design,  // a device may say that it does not support it
    never,             // it is optional, and devices that lack it may simply not answer
  };

  std::string_view noun;    // "no NOUN from 3 ports"
  std::string_view option;  // of ibwalk, which asks for it
  Of of;
  Lack lack;          // when its absence leaves an answer partial
  Duration period{};  // of a monitor's slow poller; 0 where that does not ask
  /// The slow poller asks at once where one of these has risen.
  std::span<const Counter> follows;
};

const ReadingInfo& info(ReadingKind kind);

/// The readings that are taken by register Gets, and only where the user asks for them.
inline constexpr std::string_view kPhysicalOption = "--physical";

/// What an option of ibwalk asks for.
ReadingKinds readings_of_option(std::string_view option);

}  // namespace fabric_inspect
