// The files that sites make from a fabric. Names are text that any host can set, and stay text in each.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "checks/fault_map.hpp"
#include "checks/finding.hpp"
#include "model/fabric.hpp"
#include "topology/selection.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::exports {

// `tiers` is a parameter because those of a narrowed fabric are best inferred from the whole.

/// A row for each cable, which reads back as a cabling plan.
void write_cable_list(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers);

/// For Graphviz. The diagnosis may be that of the whole, where this fabric is a part of it.
void write_dot(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
               const checks::Diagnosis& diagnosis, const checks::FaultMap& faults);

/// Slurm's topology.conf for topology/tree. Returns the adapters that it left out for the names of their hosts, which
/// Slurm could misread. Throws InputError where there is no host to write.
std::vector<NodeIndex> write_slurm_topology(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers);

/// What a page says of itself, for a reader who did not see the command.
struct PageSource {
  std::optional<std::string> file;  // of a saved fabric, without its folder
  std::optional<WallTime> file_changed_at;
  std::optional<std::string> date_in_file;  // as a dump writes it
  topology::Selector selector;
  std::optional<WallTime> made_at;
};

/// Of a page that is made now. `from` is the path of a saved fabric, or "-".
PageSource page_source(const std::optional<std::string>& from, const topology::Selector& selector);

/// The same for topology/block: a block for each leaf, or for leaves that share their hosts.
std::vector<NodeIndex> write_slurm_blocks(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers);

/// One page that needs no other file and no network: the verdict and the findings, then the map. Where the selector
/// chooses a part, `fabric` is what narrow() left, and `faults` is that of the whole.
void write_html(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                const checks::Diagnosis& diagnosis, const checks::FaultMap& faults, const PageSource& source);

/// What the reader of an export must know, a sentence each: that it is simulated, what was not seen, which adapters
/// name no host.
std::vector<std::string> export_notes(const Fabric& fabric);

}  // namespace fabric_inspect::exports
