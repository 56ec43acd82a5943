#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "saved/ibdiagnet/gauge_records.hpp"
#include "saved/ibdiagnet/sections.hpp"
#include "saved/port_finder.hpp"

namespace fabric_inspect::saved {

/// The sections of db_csv on modules, bit error rates, temperatures, fans and power supplies.
class PhysicalSections {
 public:
  explicit PhysicalSections(std::string file) : file_(std::move(file)) {}

  /// They refer to this object.
  std::vector<SectionReader> readers();

  /// Uses up what was read.
  void attach(Fabric& fabric, const PortFinder& finder, WallTime read_at);

 private:
  struct Supply {
    std::string status, output, fan, serial;
  };

  bool read_supply(TableRow& row);
  SectionOpener each_node(void (*read)(TableRow& row, Gauges& sensors));

  std::string file_;
  GaugeRecords modules_;
  GaugeRecords error_rates_;
  std::map<Guid, Gauges> sensors_;
  std::map<Guid, std::map<std::uint8_t, Supply>> supplies_;  // by PSUIndex
};

}  // namespace fabric_inspect::saved
