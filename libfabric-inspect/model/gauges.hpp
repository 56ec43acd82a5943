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

  // Lists are by lane of the port. Copper has none, and a lane without light reads kNoLightDbm.
  module_vendor,
  module_part,
  module_serial,
  module_kind,
  module_firmware,
  module_form,
  module_revision,
  module_date,
  module_state,
  module_alarm,
  module_length,
  module_wavelength,
  module_temperature,
  module_voltage,
  module_lanes,
  rx_power,
  tx_power,
  tx_bias,
  temperature_low_alarm,
  temperature_low_warning,
  temperature_high_warning,
  temperature_high_alarm,
  voltage_low_alarm,
  voltage_low_warning,
  voltage_high_warning,
  voltage_high_alarm,
  rx_power_low_alarm,
  rx_power_low_warning,
  rx_power_high_warning,
  rx_power_high_alarm,
  tx_power_low_alarm,
  tx_power_low_warning,
  tx_power_high_warning,
  tx_power_high_alarm,
  tx_bias_low_alarm,
  tx_bias_low_warning,
  tx_bias_high_warning,
  tx_bias_high_alarm,

  // A BER covers the time since the last clear, and is 0 where there was no error.
  phy_fec,
  phy_retransmission,
  seconds_counted,
  raw_ber,
  effective_ber,
  symbol_ber,
  lane_raw_ber,
  received_bits,
  raw_errors,
  effective_errors,
  phy_symbol_errors,
  lane_raw_errors,
  fec_histogram,
  fec_bin_errors,
  fec_repairs,
  plr_received,
  plr_rejected,
  plr_uncorrectable,
  plr_sent,
  plr_resent,
  plr_retries,
  link_down_reason,
  link_down_side,
  link_down_code,
  link_down_intended,
  down_status,
  down_status_code,

  // The states of fans and supplies are the words of model/physical.hpp. An empty one was not reported.
  chip_temperature,
  chip_highest_temperature,
  chip_temperature_limit,
  device_serial,
  device_part,
  device_revision,
  device_product,
  fan_numbers,
  fan_rpm,
  fan_states,
  fans_status,
  supply_status,
  supply_output,
  supply_fan,
  supply_watts,
  supply_serial,
  supply_part,

  // Only of a host's own ports: host/driver_counters.cpp says what each means.
  transport_retries_exceeded,
  rnr_retries_exceeded,
  ack_timeouts,
  sequence_naks,
  implied_naks,
  out_of_sequence,
  duplicate_requests,
  adaptive_retransmissions,
  icrc_errors,
  out_of_buffer,
  rnr_naks,
  remote_access_errors,
  invalid_requests,
  request_errors,
  response_errors,
  congestion_marks,
  congestion_notices,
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

  std::string_view label;            // of a text's metric, where that is not the key
  std::optional<Gauge> numbered_by;  // the list that numbers the items; without it they count from 0
  double metric_scale = 1;           // to the base unit that a metric has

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

  /// Leaves out what is not known, and an empty text.
  void add_known(Gauge gauge, std::optional<double> number);
  void add_known(Gauge gauge, std::string_view text);

  bool empty() const { return numbers_.empty() && texts_.empty(); }

  /// Of a list, the first.
  std::optional<double> number(Gauge gauge) const;
  std::optional<std::string_view> text(Gauge gauge) const;
  std::vector<std::optional<double>> numbers(Gauge gauge) const;
  std::vector<std::string_view> texts(Gauge gauge) const;

  /// For people: "1,200", "-1.25 -0.98 -". Empty where it is absent.
  std::string describe(Gauge gauge) const;

  /// Whether they were read alike, whenever that was.
  bool has_values_of(const Gauges& other) const { return numbers_ == other.numbers_ && texts_ == other.texts_; }
  friend bool operator==(const Gauges& a, const Gauges& b);

  WallTime read_at;

 private:
  std::vector<std::pair<Gauge, double>> numbers_;
  std::vector<std::pair<Gauge, std::string>> texts_;
};

/// The readings of a port or a node that consist of gauges.
class GaugeReadings {
 public:
  using Entry = std::pair<ReadingKind, Reading<Gauges>>;

  const Reading<Gauges>& operator[](ReadingKind kind) const;
  void set(ReadingKind kind, Reading<Gauges> reading);

  /// Those that were asked, in order of kind.
  const Entry* begin() const { return readings_ ? readings_->data() : nullptr; }
  const Entry* end() const { return readings_ ? readings_->data() + readings_->size() : nullptr; }
  bool empty() const { return !readings_; }
  ReadingKinds kinds() const {
    ReadingKinds asked;
    for (const Entry& entry : *this) asked.add(entry.first);
    return asked;
  }

  friend bool operator==(const GaugeReadings&, const GaugeReadings&) = default;

 private:
  Shared<std::vector<Entry>> readings_;
};

}  // namespace fabric_inspect
