#pragma once

#include <cstdint>
#include <vector>

#include "base/words.hpp"
#include "tui/widgets/sheet.hpp"

namespace fabric_inspect::tui {

enum class View : std::uint8_t { hosts, switches, links, errors, congestion, map, jobs, events, findings, cables };
constexpr auto words_of(View) {
  return words("hosts", "switches", "links", "errors", "congestion", "map", "jobs", "events", "findings", "cables");
}

/// Of any view but the map, which is no table.
Sheet sheet_of(View view, const ViewContext& context);

/// `hosts` are places in TopologyIndex::hosts, in order.
Sheet hosts_sheet(const ViewContext& context, std::vector<std::uint32_t> hosts);
Sheet switches_sheet(const ViewContext& context);
Sheet jobs_sheet(const ViewContext& context);
/// Each link as seen from the given end.
Sheet links_sheet(const ViewContext& context, std::vector<Slot> ends, int widest_peer);
Sheet errors_sheet(const ViewContext& context);
Sheet congestion_sheet(const ViewContext& context);
Sheet events_sheet(const ViewContext& context);
Sheet findings_sheet(const ViewContext& context);

/// Every counter, summed over each group's ports.
Sheet counters_sheet(const ViewContext& context, std::vector<Group> sides);

/// What Enter opens has two sides: what it is made of, and its counters. A link's parts are its lanes and
/// modules, where those were read.
enum class Side : bool { parts, counters };
Sheet details_sheet(const ViewContext& context, const Subject& subject, Side side);

}  // namespace fabric_inspect::tui
