#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::diff {

/// The nodes that a name in a plan may mean.
struct Namesakes {
  std::vector<NodeIndex> nodes;  // in order
  bool is_host = false;          // the name leaves open which of a host's adapters
  bool is_guid = false;
};

/// Finds nodes by what people call them: the name or description, a managed switch's own name, the host with or without
/// its domain and adapter, or the GUID. Letter case and the number of blanks do not count, and a slash or a colon may
/// stand before the adapter.
class PlanNames {
 public:
  explicit PlanNames(const Fabric& fabric);

  /// One object for each name, also for one that nothing has, so that its address can stand for the name.
  const Namesakes& find(std::string_view name);

 private:
  void add(std::string_view name, NodeIndex node, bool is_host = false);

  const Fabric& fabric_;
  std::unordered_map<std::string, Namesakes> by_name_;
};

}  // namespace fabric_inspect::diff
