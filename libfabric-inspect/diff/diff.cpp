#include "diff/diff.hpp"

#include "diff/diff_parts.hpp"

namespace fabric_inspect::diff {

std::vector<Change> diff_fabrics(const Fabric& before, const Fabric& after, DiffOptions options) {
  const NodeMatch match = match_nodes(before, after);
  std::vector<Change> changes;
  diff_presence(match, changes);
  diff_cabling(match, changes);
  diff_facts(match, options, changes);
  diff_modules(match, changes);
  sort_changes(changes);
  return changes;
}

}  // namespace fabric_inspect::diff
