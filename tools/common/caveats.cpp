#include "common/caveats.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"

namespace fabric_inspect::cli {

void warn_if_simulated(const Fabric& fabric) {
  if (fabric.source == Provenance::demo) warn("this is a simulated fabric");
}

void warn_of_notes(const Fabric& fabric, std::string_view prefix) {
  constexpr std::size_t most = 10;
  for (std::size_t i = 0; i < std::min(fabric.notes.size(), most); ++i) warn(std::string(prefix) + fabric.notes[i]);
  if (fabric.notes.size() > most)
    warn(fmt::format("{}and {}", prefix, counted(fabric.notes.size() - most, "more note")));
}

Fabric read_fabric(source::Source& source, const survey::Progress& progress) {
  Fabric fabric = source.read(progress);
  warn_of_notes(fabric);
  if (const auto note = source.note_on_other_fabrics(fabric)) warn(*note);
  return fabric;
}

std::vector<std::string> describe_missing_readings(const Observation& observation) {
  std::map<std::pair<ReadingKind, Cause>, std::pair<NodeIndex, std::size_t>> first_and_count;
  observation.for_each_lack([&](ReadingKind kind, PortRef place, Cause cause) {
    ++first_and_count.try_emplace({kind, cause}, place.node, 0).first->second.second;
  });
  std::vector<std::string> sentences;
  sentences.reserve(first_and_count.size());
  for (const auto& [what, where] : first_and_count) {
    const bool is_of_ports = info(what.first).of == ReadingInfo::Of::port;
    sentences.push_back(fmt::format("no {} from {}, the first {} {}: {}", info(what.first).noun,
                                    counted(where.second, is_of_ports ? "port" : "device"),
                                    is_of_ports ? "on" : "being", observation.fabric.nodes[where.first].label(),
                                    explain(what.second)));
  }
  return sentences;
}

void warn_of_gaps(const Fabric& fabric, const std::vector<Gap>& gaps) {
  constexpr std::size_t most = 5;
  for (std::size_t i = 0; i < std::min(gaps.size(), most); ++i) warn("gap: " + describe(fabric, gaps[i]));
  if (gaps.size() > most) {
    warn(fmt::format("and {}; 'ibwalk gaps' lists them all", counted(gaps.size() - most, "more gap")));
  }
}

Exit warn_if_partial(const Observation& observation) {
  const Fabric& fabric = observation.fabric;
  warn_of_gaps(fabric, fabric.gaps);
  const std::vector<std::string> missing = describe_missing_readings(observation);
  for (const std::string& sentence : missing) warn(sentence);
  return fabric.gaps.empty() && missing.empty() ? Exit::clean : Exit::partial;
}

}  // namespace fabric_inspect::cli
