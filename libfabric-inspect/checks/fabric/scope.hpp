// Which part of a fabric a verdict is about.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topology/selection.hpp"

namespace fabric_inspect::checks {

/// How much a fault at some place means to the chosen hosts.
enum class Relevance : std::uint8_t {
  none,
  possible,  // on a shortest path between them, which adaptive routing may use
  certain,   // at one of them, or on their routes
};

class Scope {
 public:
  /// Unlike select_part(), it takes hosts of which none is on the fabric: that is a finding. Throws InputError.
  Scope(const Fabric& fabric, const topology::Selector& selector);

  /// Whether hosts were named.
  bool is_job() const { return is_job_; }
  bool has_chosen_rails() const { return rail_.has_value(); }
  const std::vector<std::string>& missing_hosts() const { return selection_.missing_hosts; }

  /// Of those, the ones that are on the fabric, but with no adapter that --rail matches.
  const std::vector<std::string>& hosts_without_rail() const { return selection_.hosts_without_rail; }
  const std::optional<std::string>& rail() const { return rail_; }
  /// A sentence on the parts of --rail that match no adapter.
  const std::optional<std::string>& unmatched_rails() const { return selection_.unmatched_rails; }

  /// The ports of the chosen adapters.
  const std::vector<PortRef>& ends() const { return ends_; }

  /// Port 0 is the whole node.
  Relevance relevance(PortRef place) const;
  bool covers(PortRef place) const { return relevance(place) != Relevance::none; }

  /// Whether the forwarding tables show every route between the hosts.
  bool knows_routes() const { return knows_routes_; }

 private:
  bool is_job_;
  std::optional<std::string> rail_;
  bool knows_routes_ = true;
  topology::Selection selection_;
  std::vector<PortRef> ends_;
  std::vector<PortRef> certain_;   // in order
  std::vector<PortRef> possible_;  // in order
};

}  // namespace fabric_inspect::checks
