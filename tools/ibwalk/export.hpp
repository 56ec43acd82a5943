#pragma once

#include <cstdint>
#include <iosfwd>

#include "base/words.hpp"
#include "checks/fault_map.hpp"
#include "checks/finding.hpp"
#include "ibwalk/reports.hpp"
#include "model/fabric.hpp"
#include "source/source.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::cli {

enum class Format : std::uint8_t { json, csv, dot, slurm, slurm_block, ibnetdiscover, html, node_name_map };
constexpr auto words_of(Format) {
  return words("json", "csv", "dot", "slurm", "slurm-block", "ibnetdiscover", "html", "node-name-map");
}

constexpr bool shows_findings(Format format) { return format == Format::dot || format == Format::html; }

/// What is selected of a fabric. The rest is worked out on the whole, and only for the outputs that show it.
struct Inventory {
  Fabric fabric;
  topology::Tiers tiers;
  checks::Diagnosis diagnosis;
  checks::FaultMap faults;
  saved::NameMap names;
  Tally tally;  // only for the summary
};

/// Says on standard error which adapters it could not name.
void write_export(std::ostream& out, Format format, const Inventory& inventory, const source::SourceOptions& source);

}  // namespace fabric_inspect::cli
