#pragma once

#include <cstdint>
#include <iosfwd>

#include "base/words.hpp"
#include "model/fabric.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::cli {

enum class Format : std::uint8_t { json, csv, dot, slurm, ibnetdiscover, html };
constexpr auto words_of(Format) { return words("json", "csv", "dot", "slurm", "ibnetdiscover", "html"); }

/// Says on standard error which adapters it could not name.
void write_export(std::ostream& out, Format format, const Fabric& fabric, const topology::Tiers& tiers);

}  // namespace fabric_inspect::cli
