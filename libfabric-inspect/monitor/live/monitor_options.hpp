#pragma once

#include <functional>
#include <memory>

#include "mad/limits.hpp"
#include "saved/name_map.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::source {
class Source;
}

namespace fabric_inspect::mad {
struct Keys;
}

namespace fabric_inspect::monitor {

/// What to watch on a fabric, and how to reach it.
struct MonitorOptions {
  /// Called again after the local port was lost. Throws AccessError.
  std::function<std::unique_ptr<mad::Transport>()> connect;
  /// Called before each sweep, if it is set. It gives the same object until the keys change.
  std::function<std::shared_ptr<const mad::Keys>()> keys;
  mad::Limits limits;
  Provenance source = Provenance::live;
  saved::NameMap names;
  topology::Selector selector;
  /// How often a few more ports have their state rechecked.
  Duration recheck_step = std::chrono::seconds(1);
  /// Whether the first sweep reads all that otherwise takes a minute to come round.
  bool starts_thoroughly = false;
  /// Whether nodes carry their firmware, and sweeps know their uptime.
  bool reads_firmware = false;
  /// It costs another MAD a port in each sweep.
  bool reads_error_details = false;
};

/// Of a live or simulated source, which must outlast whatever watches it.
MonitorOptions options_of(source::Source& source);

}  // namespace fabric_inspect::monitor
