// Whose traffic crosses some links.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "routing/port_index.hpp"
#include "topology/switch_graph.hpp"

namespace fabric_inspect::routing {

struct LinkUse {
  std::uint64_t routes = 0;        // each from one host port to one LID of another
  std::vector<std::string> hosts;  // at either end of those, in order
  std::vector<jobs::Job> jobs;     // with such a route between two of their hosts, or a host on one of the links
  /// False where every shortest path was counted: for adaptive routing, or for want of a table.
  bool is_by_tables = true;
};

/// For each set of links, each of which is named by either end. `ends` are the host ports that count.
std::vector<LinkUse> find_link_users(const Fabric& fabric, std::span<const std::vector<PortRef>> link_sets,
                                     std::span<const PortRef> ends, std::span<const jobs::Job> running);

}  // namespace fabric_inspect::routing
