#include "tui/views/views.hpp"

#include <numeric>

#include "tui/views/cables.hpp"

namespace fabric_inspect::tui {

Sheet sheet_of(View view, const ViewContext& context) {
  const TopologyIndex& index = *context.scene.index;
  switch (view) {
    case View::switches: return switches_sheet(context);
    case View::links: return links_sheet(context, index.links, index.widest_switch_port);
    case View::errors: return errors_sheet(context);
    case View::congestion: return congestion_sheet(context);
    case View::jobs: return jobs_sheet(context);
    case View::events: return events_sheet(context);
    case View::findings: return findings_sheet(context);
    case View::cables: return cables_sheet(context);
    case View::hosts:
    case View::map: break;
  }
  std::vector<std::uint32_t> all(index.hosts.size());
  std::iota(all.begin(), all.end(), 0);
  return hosts_sheet(context, std::move(all));
}

}  // namespace fabric_inspect::tui
