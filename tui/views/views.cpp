#include "tui/views/views.hpp"

#include <numeric>

namespace fabric_inspect::tui {

Sheet sheet_of(View view, const Sight& sight) {
  const Atlas& atlas = *sight.scene.atlas;
  switch (view) {
    case View::switches: return switches_sheet(sight);
    case View::links: return links_sheet(sight, atlas.links, atlas.widest_switch_port);
    case View::errors: return errors_sheet(sight);
    case View::congestion: return congestion_sheet(sight);
    case View::jobs: return jobs_sheet(sight);
    case View::events: return events_sheet(sight);
    case View::hosts:
    case View::map: break;
  }
  std::vector<std::uint32_t> all(atlas.hosts.size());
  std::iota(all.begin(), all.end(), 0);
  return hosts_sheet(sight, std::move(all));
}

}  // namespace fabric_inspect::tui
