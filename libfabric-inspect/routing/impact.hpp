// What taking links or switches out of service would do.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "routing/link_users.hpp"

namespace fabric_inspect::routing {

struct Impact {
  struct Uplinks {
    NodeIndex of_switch = 0;
    unsigned kept = 0;
    unsigned cables = 0;
  };

  LinkUse use;
  /// Those that lose a link of their own, or their way to the others.
  std::vector<std::string> hosts_cut_off;
  std::vector<Uplinks> uplinks;  // of each switch that stays and loses some
  bool cuts_off_manager = false;
  /// The switch ports to disable, farthest first. Each can still be reached afterwards, to be enabled again.
  std::vector<PortRef> ports_to_disable;
  std::vector<PortRef> out_of_reach;  // links of which no switch port would be
};

/// Port 0 stands for a whole switch. Routes count between `ends`. A job with a host that is cut off is among the users.
Impact find_impact(const Fabric& fabric, std::span<const PortRef> removed, std::span<const PortRef> ends,
                   std::span<const jobs::Job> running);

}  // namespace fabric_inspect::routing
