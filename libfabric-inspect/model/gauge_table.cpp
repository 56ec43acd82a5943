#include <algorithm>
#include <array>

#include "model/gauges.hpp"

namespace fabric_inspect {

namespace {

using enum Gauge;
using enum GaugeInfo::Type;
using Kind = ReadingKind;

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
