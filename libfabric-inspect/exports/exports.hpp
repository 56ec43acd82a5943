// The files that sites make from a fabric. Names are text that any host can set, and stay text in each.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "checks/fault_map.hpp"
#include "checks/finding.hpp"
#include "model/fabric.hpp"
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

/// One page that needs no other file and no network.
void write_html(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                const checks::Diagnosis& diagnosis, const checks::FaultMap& faults);

/// What the reader of an export must know, a sentence each: that it is simulated, what was not seen, which adapters
/// name no host.
std::vector<std::string> export_notes(const Fabric& fabric);

}  // namespace fabric_inspect::exports
