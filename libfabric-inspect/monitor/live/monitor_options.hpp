#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mad/keys.hpp"
#include "mad/limits.hpp"
#include "saved/name_map.hpp"
#include "source/source.hpp"
#include "topology/selection.hpp"
#include "topology/shard.hpp"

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
  /// Called with the first walk of each connection, if it is set: see Topology::other_fabrics.
  std::function<std::optional<std::string>(const Fabric&)> note_other_fabrics;
  mad::Limits limits;
  Provenance source = Provenance::live;
  saved::NameMap names;
  topology::Selector selector;
  topology::Shard shard{};
  /// How often a few more ports have their state rechecked.
  Duration recheck_step = std::chrono::seconds(1);
  /// For the slow poller. Counters are always read.
  ReadingKinds readings{ReadingKind::fec};
  /// Whether the first sweep waits for all that otherwise takes a period to come round.
  bool starts_thoroughly = false;
};

/// Of a live or simulated source, which must outlast whatever watches it.
MonitorOptions options_of(source::Source& source);

}  // namespace fabric_inspect::monitor
