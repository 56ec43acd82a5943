// What taking links or switches out of service would do.
#pragma once

#include <map>
#include <optional>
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

  std::optional<PortRef> operator_port;  // where the commands are to be typed
  bool cuts_off_operator = false;        // from most of the hosts, so that there are no commands
  /// The switch ports to disable, farthest first. Each can still be reached afterwards, to be enabled again.
  std::vector<PortRef> ports_to_disable;
  /// The ports to leave by, for those of the switches whose routes to or from the operator are among the lost.
  std::map<NodeIndex, std::vector<PortNumber>> directed_routes;
  std::vector<PortRef> out_of_reach;  // links of which no switch port could be reached afterwards
};

/// Port 0 stands for a whole switch. Routes count between `ends`. A job with a host that is cut off is among the users.
Impact find_impact(const Fabric& fabric, std::span<const PortRef> removed, std::span<const PortRef> ends,
                   std::span<const jobs::Job> running);

}  // namespace fabric_inspect::routing
