#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "diff/change.hpp"
#include "diff/plan/cabling_plan.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::diff {

/// --hosts and --rail for a comparison. The whole fabrics are compared, since narrowing them first would turn a host's
/// move into switches that come and go. A change counts if it touches what is selected on either side.
class ChangeFilter {
 public:
  explicit ChangeFilter(topology::Selector selector);

  /// One side may have none of the hosts: then they are what is new, or gone.
  topology::Selection add(const Fabric& fabric);
  void add(const CablingPlan& plan);

  bool admits(const Change& change) const;

  /// Of those that neither side has. Throws InputError where nothing is selected on either.
  std::optional<std::string> describe_missing_hosts() const;

 private:
  bool admits(const Spot& spot) const;

  topology::Selector selector_;
  std::map<NodeId, std::set<PortNumber>> ports_;
  std::set<std::string> planned_names_;
  std::set<std::string> missing_hosts_;
  std::string refusal_;
};

}  // namespace fabric_inspect::diff
