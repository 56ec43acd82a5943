#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "saved/ibdiagnet/gauge_records.hpp"
#include "saved/ibdiagnet/run_header.hpp"
#include "saved/ibdiagnet/sections.hpp"
#include "saved/port_finder.hpp"

namespace fabric_inspect::saved {

/// The port counters of db_csv. PM_INFO is taken for the later of the run's two sweeps, at the time of the run, and
/// PM_DELTA leads back to the earlier.
class CounterSections {
 public:
  explicit CounterSections(std::string file) : file_(std::move(file)) {}

  /// They refer to this object.
  std::vector<SectionReader> readers();

  /// Uses up what was read.
  void attach(Fabric& fabric, const PortFinder& finder, const RunHeader& run);

  /// One row: what PortCounters and PortCountersExtended gave.
  struct Columns {
    CounterValues basic;
    CounterValues extended;
  };

 private:
  struct Sweeps {
    CounterValues earlier;
    CounterValues later;
  };
  struct Totals : Columns {};
  struct Rises : Columns {};
  /// A row is held only until the port's row of the other section comes, since a large fabric has many.
  struct PortCounters {
    std::variant<std::monostate, Totals, Rises, Sweeps> values;
    std::optional<std::uint8_t> tick;
  };

  RowReader open_counters(const TableRow& heading, bool is_delta);
  PortCounters& counters_of(PortKey key);
  static Sweeps sweeps_of(Columns totals, const Columns& rises);

  std::string file_;
  std::map<PortKey, PortCounters> ports_;
  GaugeRecords error_details_;
};

}  // namespace fabric_inspect::saved
