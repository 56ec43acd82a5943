#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "saved/ibdiagnet/gauge_records.hpp"
#include "saved/ibdiagnet/sections.hpp"
#include "saved/port_finder.hpp"

namespace fabric_inspect::saved {

/// ibdiagnet's own findings, in the sections ERRORS_* and WARNINGS_*. They are evidence where the readings behind them
/// are not in the file. Their summaries are never quoted, since those may hold keys.
class EventSections {
 public:
  explicit EventSections(std::string file) : file_(std::move(file)) {}

  /// They refer to this object.
  std::vector<SectionReader> readers();

  /// After the physical sections, whose rates come first.
  void attach(Fabric& fabric, const PortFinder& finder, WallTime read_at);

 private:
  bool read_event(TableRow& row, bool is_error);

  std::string file_;
  std::map<PortKey, Gauges> high_rates_;
  std::set<PortKey> silent_;
  std::set<std::string> other_errors_;
};

}  // namespace fabric_inspect::saved
