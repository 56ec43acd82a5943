#include "common/table_notice.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "common/run.hpp"
#include "survey/routes.hpp"

namespace fabric_inspect::cli {

void announce_table_reading(ProgressLine& progress, const Fabric& fabric, std::span<const NodeIndex> nodes,
                            std::string_view way_out) {
  constexpr std::size_t fewest_to_announce = 100'000;
  const std::size_t smps = survey::estimate_table_smps(fabric, nodes);
  if (smps < fewest_to_announce) return;
  progress.clear();
  warn(fmt::format("reading the forwarding tables takes about {} SMPs; {}", with_commas((smps + 500) / 1000 * 1000),
                   way_out));
}

}  // namespace fabric_inspect::cli
