#include "base/text.hpp"
#include "exports/exports.hpp"
#include "topology/unnamed.hpp"

namespace fabric_inspect::exports {

std::vector<std::string> export_notes(const Fabric& fabric) {
  std::vector<std::string> notes;
  if (fabric.source == Provenance::demo) notes.emplace_back("This is the simulated fabric of --demo.");
  for (const Gap& gap : fabric.gaps) notes.push_back("Not seen: " + describe(fabric, gap));
  const std::vector<NodeIndex> unnamed = topology::unnamed_adapters(fabric);
  if (!unnamed.empty()) notes.push_back(counted(unnamed.size(), "adapter names", "adapters name") + " no host:");
  for (const NodeIndex adapter : unnamed) notes.push_back("  " + topology::describe_place(fabric, adapter));
  return notes;
}

}  // namespace fabric_inspect::exports
