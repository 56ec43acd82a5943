#include "common/caveats.hpp"

#include <fmt/core.h>

#include <map>

#include "base/text.hpp"

namespace fabric_inspect::cli {

void warn_if_simulated(const Fabric& fabric) {
  if (fabric.source == Provenance::demo) warn("this is a simulated fabric");
}

std::vector<std::string> describe_missing_readings(const Fabric& fabric) {
  struct Tally {
    std::size_t count = 0;
    std::string first;
  };
  std::map<Cause, Tally> counters, firmware, tables;
  for (const Node& node : fabric.nodes) {
    const auto count = [&](std::map<Cause, Tally>& tallies, Cause cause) {
      if (is_lack(cause) && tallies[cause].count++ == 0) tallies[cause].first = node.label();
    };
    if (node.firmware_missing) count(firmware, node.firmware_missing->cause);
    if (node.routes_missing) count(tables, *node.routes_missing);
    for (const Port& port : node.ports) {
      if (port.partitions_missing) count(tables, *port.partitions_missing);
      if (port.counters_missing) count(counters, *port.counters_missing);
    }
  }
  std::vector<std::string> sentences;
  sentences.reserve(counters.size() + firmware.size() + tables.size());
  for (const auto& [cause, tally] : counters) {
    sentences.push_back(fmt::format("no counters from {}, the first on {}: {}", counted(tally.count, "port"),
                                    tally.first, explain(cause)));
  }
  for (const auto& [cause, tally] : firmware) {
    sentences.push_back(fmt::format("no firmware from {}, the first being {}: {}", counted(tally.count, "device"),
                                    tally.first, explain(cause)));
  }
  for (const auto& [cause, tally] : tables) {
    sentences.push_back(fmt::format("{} not read, the first on {}: {}",
                                    counted(tally.count, "forwarding or partition table"), tally.first,
                                    explain(cause)));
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

Exit warn_if_partial(const Fabric& fabric) {
  warn_of_gaps(fabric, fabric.gaps);
  for (const std::string& sentence : describe_missing_readings(fabric)) warn(sentence);
  return fabric.is_complete() ? Exit::clean : Exit::partial;
}

}  // namespace fabric_inspect::cli
