#include <algorithm>
#include <array>

#include "model/gauges.hpp"

namespace fabric_inspect {

namespace {

using enum Gauge;
using enum GaugeInfo::Type;
using Kind = ReadingKind;

constexpr GaugeInfo labelled(std::string_view label, GaugeInfo row) {
  row.label = label;
  return row;
}

constexpr GaugeInfo numbered(Gauge numbers, GaugeInfo row) {
  row.numbered_by = numbers;
  return row;
}

constexpr GaugeInfo scaled(double scale, GaugeInfo row) {
  row.metric_scale = scale;
  return row;
}

// clang-format off
constexpr auto kGaugeTable = std::to_array<GaugeInfo>({
    {fec_mode, Kind::fec, "mode", text, "FEC mode"},
    {fec_retransmission, Kind::fec, "retransmission", total, "Retransmission (PLR), 1 for on"},

    // Dashboards depend on the spelling "dli".
    {local_physical_errors, Kind::error_details, "local_physical_errors", total, "PortLocalPhysicalErrors", "port_local_physical_errors_total", "", UINT16_MAX},
    {malformed_packet_errors, Kind::error_details, "malformed_packet_errors", total, "PortMalformedPktErrors", "port_malformed_packet_errors_total", "", UINT16_MAX},
    {buffer_overrun_errors, Kind::error_details, "buffer_overrun_errors", total, "PortBufferOverrunErrors", "port_buffer_overrun_errors_total", "", UINT16_MAX},
    {dlid_mapping_errors, Kind::error_details, "dlid_mapping_errors", total, "PortDLIDMappingErrors", "port_dli_mapping_errors_total", "", UINT16_MAX},
    {vl_mapping_errors, Kind::error_details, "vl_mapping_errors", total, "PortVLMappingErrors", "port_vl_mapping_errors_total", "", UINT16_MAX},
    {looping_errors, Kind::error_details, "looping_errors", total, "PortLoopingErrors", "port_looping_errors_total", "", UINT16_MAX},

    {module_vendor, Kind::module, "vendor", text, "Vendor", "port_module_info"},
    {module_part, Kind::module, "part", text, "Part", "port_module_info"},
    {module_serial, Kind::module, "serial", text, "Serial", "port_module_info"},
    {module_kind, Kind::module, "kind", text, "Kind", "port_module_info"},
    {module_firmware, Kind::module, "firmware", text, "Module firmware", "port_module_info"},
    {module_form, Kind::module, "form", text, "Form"},
    {module_revision, Kind::module, "revision", text, "Revision"},
    {module_date, Kind::module, "date", text, "Made"},
    {module_state, Kind::module, "state", text, "Module state"},
    {module_alarm, Kind::module, "alarm", text, "Its own alarm"},
    {module_length, Kind::module, "length_meters", number, "Length, m", "port_module_length_meters"},
    {module_wavelength, Kind::module, "wavelength_nm", number, "Wavelength, nm"},
    {module_temperature, Kind::module, "temperature_celsius", number, "Module temperature, C", "port_module_temperature_celsius"},
    {module_voltage, Kind::module, "voltage_volts", number, "Module voltage, V", "port_module_voltage_volts"},
    {module_lanes, Kind::module, "lanes", total, "Lanes of the module", "", "lane"},
    {rx_power, Kind::module, "rx_power_dbm", number, "Receive power, dBm", "port_module_receive_power_dbm", "lane"},
    {tx_power, Kind::module, "tx_power_dbm", number, "Transmit power, dBm", "port_module_transmit_power_dbm", "lane"},
    scaled(1e-3, {tx_bias, Kind::module, "tx_bias_milliamperes", number, "Laser bias, mA", "port_module_bias_amperes", "lane"}),
    {temperature_low_alarm, Kind::module, "temperature_low_alarm_celsius", number, "Temperature, low alarm, C"},
    {temperature_low_warning, Kind::module, "temperature_low_warning_celsius", number, "Temperature, low warning, C"},
    {temperature_high_warning, Kind::module, "temperature_high_warning_celsius", number, "Temperature, high warning, C"},
    {temperature_high_alarm, Kind::module, "temperature_high_alarm_celsius", number, "Temperature, high alarm, C", "port_module_temperature_high_alarm_celsius"},
    {voltage_low_alarm, Kind::module, "voltage_low_alarm_volts", number, "Voltage, low alarm, V"},
    {voltage_low_warning, Kind::module, "voltage_low_warning_volts", number, "Voltage, low warning, V"},
    {voltage_high_warning, Kind::module, "voltage_high_warning_volts", number, "Voltage, high warning, V"},
    {voltage_high_alarm, Kind::module, "voltage_high_alarm_volts", number, "Voltage, high alarm, V"},
    {rx_power_low_alarm, Kind::module, "rx_power_low_alarm_dbm", number, "Receive power, low alarm, dBm", "port_module_receive_power_low_alarm_dbm"},
    {rx_power_low_warning, Kind::module, "rx_power_low_warning_dbm", number, "Receive power, low warning, dBm"},
    {rx_power_high_warning, Kind::module, "rx_power_high_warning_dbm", number, "Receive power, high warning, dBm"},
    {rx_power_high_alarm, Kind::module, "rx_power_high_alarm_dbm", number, "Receive power, high alarm, dBm"},
    {tx_power_low_alarm, Kind::module, "tx_power_low_alarm_dbm", number, "Transmit power, low alarm, dBm"},
    {tx_power_low_warning, Kind::module, "tx_power_low_warning_dbm", number, "Transmit power, low warning, dBm"},
    {tx_power_high_warning, Kind::module, "tx_power_high_warning_dbm", number, "Transmit power, high warning, dBm"},
    {tx_power_high_alarm, Kind::module, "tx_power_high_alarm_dbm", number, "Transmit power, high alarm, dBm"},
    {tx_bias_low_alarm, Kind::module, "tx_bias_low_alarm_milliamperes", number, "Laser bias, low alarm, mA"},
    {tx_bias_low_warning, Kind::module, "tx_bias_low_warning_milliamperes", number, "Laser bias, low warning, mA"},
    {tx_bias_high_warning, Kind::module, "tx_bias_high_warning_milliamperes", number, "Laser bias, high warning, mA"},
    {tx_bias_high_alarm, Kind::module, "tx_bias_high_alarm_milliamperes", number, "Laser bias, high alarm, mA"},

    {phy_fec, Kind::physical, "fec", text, "FEC", "port_fec_info"},
    {phy_retransmission, Kind::physical, "retransmission", total, "Retransmission (PLR), 1 for on"},
    {seconds_counted, Kind::physical, "seconds_since_clear", number, "Seconds since the error counts were cleared", "port_physical_counted_seconds"},
    {raw_ber, Kind::physical, "raw_ber", number, "Raw BER", "port_raw_ber"},
    {effective_ber, Kind::physical, "effective_ber", number, "Effective BER", "port_effective_ber"},
    {symbol_ber, Kind::physical, "symbol_ber", number, "Symbol BER", "port_symbol_ber"},
    {lane_raw_ber, Kind::physical, "lane_raw_ber", number, "Raw BER by lane", "port_lane_raw_ber", "lane"},
    scaled(0.125, {received_bits, Kind::physical, "received_bits", number, "Bits received", "port_physical_receive_bytes_total"}),
    {raw_errors, Kind::physical, "raw_errors", total, "Raw errors", "port_raw_errors_total"},
    {effective_errors, Kind::physical, "effective_errors", total, "Effective errors", "port_effective_errors_total"},
    {phy_symbol_errors, Kind::physical, "symbol_errors", total, "Symbol errors after FEC and PLR", "port_physical_symbol_errors_total"},
    {lane_raw_errors, Kind::physical, "lane_raw_errors", total, "Raw errors by lane", "", "lane"},
    numbered(fec_bin_errors, {fec_histogram, Kind::physical, "fec_histogram", total, "FEC blocks by bin", "port_fec_blocks_total", "errors"}),
    {fec_bin_errors, Kind::physical, "fec_bin_errors", total, "Fewest errors in a block of each bin", "", "bin"},
    {fec_repairs, Kind::physical, "fec_repairable_errors", total, "Most errors in a block that FEC repairs", "port_fec_repairable_errors"},
    {plr_received, Kind::physical, "plr_received_codewords", total, "PLR codewords received"},
    {plr_rejected, Kind::physical, "plr_rejected_codewords", total, "PLR codewords rejected", "port_plr_rejected_codewords_total"},
    {plr_uncorrectable, Kind::physical, "plr_uncorrectable_codewords", total, "PLR codewords uncorrectable"},
    {plr_sent, Kind::physical, "plr_sent_codewords", total, "PLR codewords sent"},
    {plr_resent, Kind::physical, "plr_resent_codewords", total, "PLR codewords sent again", "port_plr_resent_codewords_total"},
    {plr_retries, Kind::physical, "plr_retry_events", total, "PLR retry events", "port_plr_retry_events_total"},
    labelled("reason", {link_down_reason, Kind::physical, "link_down_reason", text, "Last link-down", "port_last_link_down_info"}),
    labelled("side", {link_down_side, Kind::physical, "link_down_side", text, "Side that began it", "port_last_link_down_info"}),
    {link_down_code, Kind::physical, "link_down_code", total, "Its code"},
    {link_down_intended, Kind::physical, "link_down_intended", total, "Intended, 1 for yes"},
    labelled("reason", {down_status, Kind::physical, "status", text, "Why it is down", "port_down_info"}),
    {down_status_code, Kind::physical, "status_code", total, "Its status code"},

    {chip_temperature, Kind::sensors, "temperature_celsius", number, "Chip temperature, C", "temperature_celsius"},
    {chip_highest_temperature, Kind::sensors, "highest_temperature_celsius", number, "Highest so far, C"},
    {chip_temperature_limit, Kind::sensors, "temperature_limit_celsius", number, "Chip's own limit, C", "temperature_limit_celsius"},
    {device_serial, Kind::sensors, "serial", text, "Serial"},
    {device_part, Kind::sensors, "part", text, "Part"},
    {device_revision, Kind::sensors, "revision", text, "Revision"},
    {device_product, Kind::sensors, "product", text, "Product"},
    {fan_numbers, Kind::sensors, "fans", total, "Fans", "", "fan"},
    numbered(fan_numbers, {fan_rpm, Kind::sensors, "fans_rpm", number, "Fan speeds, rpm", "fan_rpm", "fan"}),
    numbered(fan_numbers, {fan_states, Kind::sensors, "fan_states", text, "Fan states", "", "fan"}),
    labelled("status", {fans_status, Kind::sensors, "fan_status", text, "All fans", "fan_status_info"}),
    labelled("status", {supply_status, Kind::sensors, "power_supplies", text, "Power supplies", "power_supply_status_info", "psu"}),
    labelled("status", {supply_output, Kind::sensors, "power_supply_dc", text, "Their DC output", "power_supply_dc_power_status_info", "psu"}),
    labelled("status", {supply_fan, Kind::sensors, "power_supply_fans", text, "Their fans", "power_supply_fan_status_info", "psu"}),
    {supply_watts, Kind::sensors, "power_supply_watts", number, "Their power, W", "power_supply_watts", "psu"},
    {supply_serial, Kind::sensors, "power_supply_serials", text, "Their serials", "", "psu"},
    {supply_part, Kind::sensors, "power_supply_parts", text, "Their parts", "", "psu"},

    {transport_retries_exceeded, Kind::driver, "req_transport_retries_exceeded", total, "req_transport_retries_exceeded"},
    {rnr_retries_exceeded, Kind::driver, "req_rnr_retries_exceeded", total, "req_rnr_retries_exceeded"},
    {ack_timeouts, Kind::driver, "local_ack_timeout_err", total, "local_ack_timeout_err"},
    {sequence_naks, Kind::driver, "packet_seq_err", total, "packet_seq_err"},
    {implied_naks, Kind::driver, "implied_nak_seq_err", total, "implied_nak_seq_err"},
    {out_of_sequence, Kind::driver, "out_of_sequence", total, "out_of_sequence"},
    {duplicate_requests, Kind::driver, "duplicate_request", total, "duplicate_request"},
    {adaptive_retransmissions, Kind::driver, "roce_adp_retrans", total, "roce_adp_retrans"},
    {icrc_errors, Kind::driver, "rx_icrc_encapsulated", total, "rx_icrc_encapsulated"},
    {out_of_buffer, Kind::driver, "out_of_buffer", total, "out_of_buffer"},
    {rnr_naks, Kind::driver, "rnr_nak_retry_err", total, "rnr_nak_retry_err"},
    {remote_access_errors, Kind::driver, "req_remote_access_errors", total, "req_remote_access_errors"},
    {invalid_requests, Kind::driver, "req_remote_invalid_request", total, "req_remote_invalid_request"},
    {request_errors, Kind::driver, "req_cqe_error", total, "req_cqe_error"},
    {response_errors, Kind::driver, "resp_cqe_error", total, "resp_cqe_error"},
    {congestion_marks, Kind::driver, "np_ecn_marked_roce_packets", total, "np_ecn_marked_roce_packets"},
    {congestion_notices, Kind::driver, "rp_cnp_handled", total, "rp_cnp_handled"},
});
// clang-format on

constexpr bool is_in_order() {
  for (std::size_t i = 0; i < kGaugeTable.size(); ++i) {
    if (static_cast<std::size_t>(kGaugeTable[i].gauge) != i) return false;
  }
  return std::ranges::is_sorted(kGaugeTable, {}, &GaugeInfo::reading);
}
static_assert(is_in_order(), "rows follow the order of Gauge, and of ReadingKind");

}  // namespace

std::span<const GaugeInfo> gauge_table() { return kGaugeTable; }

std::span<const GaugeInfo> gauges_of(ReadingKind reading) {
  const auto rows = std::ranges::equal_range(kGaugeTable, reading, {}, &GaugeInfo::reading);
  return {rows.begin(), rows.end()};
}

}  // namespace fabric_inspect
