// What depends on the moment of a scrape, and not on the sweep alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "metrics/exposition.hpp"
#include "model/fabric.hpp"
#include "topology/shard.hpp"

namespace fabric_inspect::metrics {

struct Status {
  std::string_view version;
  Provenance source = Provenance::live;
  std::optional<std::string> outage;
  std::uint64_t sweeps = 0;
  Duration interval{};  // 0 where there is only one sweep
  Duration sweep_time{};
  Duration age{};  // since the end of the last sweep
  topology::Shard shard{};

  /// Whether sweeps have stopped coming, so that the last one must no longer be served.
  bool is_overdue() const;

  /// Why there are no metrics of the fabric.
  std::optional<std::string> trouble() const;
};

void write_status(Exposition& out, const Status& status);

}  // namespace fabric_inspect::metrics
