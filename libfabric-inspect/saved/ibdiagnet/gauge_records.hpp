// Readings of ports and nodes that wait for the fabric that they are of.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/fabric.hpp"
#include "saved/port_finder.hpp"

namespace fabric_inspect::saved {

struct GaugeRecord {
  Guid guid{};          // of the node or the port
  PortNumber port = 0;  // 0 for a reading of nodes
  Gauges gauges;
};
using GaugeRecords = std::vector<GaugeRecord>;

/// What a file of such records holds.
struct GaugeFile {
  GaugeRecords records;
  std::vector<Gap> gaps;
};

/// Throws InputError past the limit of ports.
void add_record(GaugeRecords& records, GaugeRecord record, std::string_view file);

/// Gives each record to its port or node, unless that has such a reading. Returns how many were given.
std::size_t attach_gauges(Fabric& fabric, const PortFinder& finder, ReadingKind kind, GaugeRecords records,
                          WallTime read_at);

struct FecMode {
  std::string name;
  std::optional<bool> retransmits;
};

/// From FECActv and RetransActv of db_csv.
FecMode fec_of_code(std::uint16_t code, std::optional<bool> retransmits);
/// From the words of the text files: "MLNX_RS_271_257_PLR" and "NO-RTR".
std::optional<FecMode> fec_of_words(std::string_view mode, std::string_view retransmission);

Gauges fec_gauges(const FecMode& fec);

/// Leaves out what is no rate. ibdiagnet writes 1.5e-254 for "no errors".
void add_ber(Gauges& gauges, Gauge gauge, std::optional<double> rate);

}  // namespace fabric_inspect::saved
