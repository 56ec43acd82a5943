// The one table of what slow readings hold. Snapshots, recordings, metrics, `ibwalk show` and the dashboard all read
// it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/reading.hpp"
#include "model/reading_kinds.hpp"

namespace fabric_inspect {

enum class Gauge : std::uint8_t {
  fec_mode,
  fec_retransmission,
  local_physical_errors,
  malformed_packet_errors,
  buffer_overrun_errors,
  dlid_mapping_errors,
  vl_mapping_errors,
  looping_errors,
};

struct GaugeInfo {
  enum class Type : std::uint8_t {
    number,
    total,  // a whole number that only rises, until it is reset
    text,
  };

  Gauge gauge;
  ReadingKind reading;
  std::string_view key;  // in JSON, within the reading's member
  Type type;
  std::string_view name;    // for people, with its unit; the specification's where that has one
  std::string_view metric;  // after "infiniband_switch_" or "infiniband_hca_"; empty where it is not served
  std::string_view item;    // of a list, what each value belongs to: "lane"
  double maximum = 0;       // at which a total stops; 0 where it never does

  bool is_list() const { return !item.empty(); }
};

std::span<const GaugeInfo> gauge_table();
inline const GaugeInfo& info(Gauge gauge) { return gauge_table()[static_cast<std::size_t>(gauge)]; }
/// The rows of one reading. There are none for a reading that has a type of its own.
std::span<const GaugeInfo> gauges_of(ReadingKind reading);

/// What one slow reading gave. A gauge that the device lacks is absent, not zero.
class Gauges {
 public:
  /// A list takes one call for each value. NaN keeps the place of one that is unknown.
  void add(Gauge gauge, double number) { numbers_.emplace_back(gauge, number); }
  void add(Gauge gauge, std::string text) { texts_.emplace_back(gauge, std::move(text)); }

  std::optional<double> number(Gauge gauge) const;
  std::optional<std::string_view> text(Gauge gauge) const;
  std::vector<std::optional<double>> numbers(Gauge gauge) const;
  std::vector<std::string_view> texts(Gauge gauge) const;

  /// For people: "1,200", "-1.25 -0.98 -". Empty where it is absent.
  std::string describe(Gauge gauge) const;

  friend bool operator==(const Gauges& a, const Gauges& b);

  WallTime read_at;

 private:
  std::vector<std::pair<Gauge, double>> numbers_;
  std::vector<std::pair<Gauge, std::string>> texts_;
};

/// The readings of a port or a node that consist of gauges.
class GaugeReadings {
 public:
  const Reading<Gauges>& operator[](ReadingKind kind) const;
  void set(ReadingKind kind, Reading<Gauges> reading);

  /// Those that were asked, in order of kind.
  auto begin() const { return readings_.begin(); }
  auto end() const { return readings_.end(); }
  bool empty() const { return readings_.empty(); }

  friend bool operator==(const GaugeReadings&, const GaugeReadings&) = default;

 private:
  std::vector<std::pair<ReadingKind, Reading<Gauges>>> readings_;
};

}  // namespace fabric_inspect
