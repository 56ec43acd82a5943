#pragma once

#include <optional>

#include "base/input_file.hpp"
#include "saved/ibdiagnet/counter_sections.hpp"
#include "saved/ibdiagnet/device_sections.hpp"
#include "saved/ibdiagnet/event_sections.hpp"
#include "saved/ibdiagnet/physical_sections.hpp"
#include "saved/ibdiagnet/run_header.hpp"

namespace fabric_inspect::saved {

/// What we use of ibdiagnet2.db_csv. The columns that hold keys are never looked at.
class Database {
 public:
  /// Throws InputError.
  explicit Database(InputFile& file);

  /// Options can leave out any section, so the cabling may have to come from another file of the run.
  bool has_links() const { return read_.found.contains("LINKS") && !topology.nodes.empty(); }
  bool has_whole_topology() const {
    return read_.whole.contains("NODES") && read_.whole.contains("LINKS") && has_links();
  }

  /// Gives the readings to the run's fabric, with a gap for whatever was damaged. They are then used up.
  void attach_readings(Fabric& fabric);

  /// Nodes, ports and links, and the time of the run.
  Fabric topology;

 private:
  RunHeader run_;
  SectionsRead read_;
  CounterSections counters_;
  DeviceSections devices_;
  PhysicalSections physical_;
  EventSections events_;
};

}  // namespace fabric_inspect::saved
