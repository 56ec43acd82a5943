#include "mad/performance.hpp"

#include "model/reading_kinds.hpp"

namespace fabric_inspect::mad {
namespace {

void sum_lanes(Bytes data, Field (*field_of)(unsigned), Counter counter, CounterValues& into) {
  std::uint64_t sum = 0;
  bool is_full = false;
  for (unsigned lane = 0; lane < fec_counters::kLanes; ++lane) {
    sum += get(data, field_of(lane));
    is_full |= get(data, field_of(lane)) == UINT32_MAX;
  }
  into.set(counter, sum, is_full);
}

}  // namespace

CounterSupport decode_counter_support(Bytes class_port_info) {
  using namespace class_port_info;
  const std::uint64_t mask = get(class_port_info, kCapabilityMask);
  const std::uint64_t mask2 = get(class_port_info, kCapabilityMask2) >> kCapabilityMask2Shift;
  const bool extended = (mask & (kExtended | kExtendedWithoutCasts)) != 0;
  return {.extended = extended,
          .extended_casts = (mask & kExtended) != 0,
          .extended_errors = extended && (mask2 & kAdditionalExtended) != 0,
          .xmit_wait = (mask & kXmitWait) != 0,
          .qp1_dropped = (mask & kQp1Dropped) != 0,
          .reed_solomon = (mask & kReedSolomon) != 0};
}

std::optional<Destination> decode_redirection(Bytes class_port_info) {
  const auto lid = assigned_lid(get(class_port_info, class_port_info::kRedirectLid));
  if (!lid) return std::nullopt;
  return Destination{*lid, get<std::uint8_t>(class_port_info, class_port_info::kRedirectServiceLevel),
                     get<std::uint32_t>(class_port_info, class_port_info::kRedirectQueuePair)};
}

[[gnu::flatten]] void decode_basic_counters(Bytes data, CounterSupport support, CounterValues& into) {
  for_each_counter([&](Counter counter) {
    if (!support.is_in_basic(counter)) return;
    const Field field{info(counter).basic_bit, info(counter).basic_bits};
    into.set_from_field(counter, get(data, field), field.bits);
  });
}

[[gnu::flatten]] void decode_extended_counters(Bytes data, CounterSupport support, CounterValues& into) {
  for_each_counter([&](Counter counter) {
    if (!support.is_in_extended(counter)) return;
    const std::uint64_t value = get(data, bytes_at(info(counter).extended_byte, 8));
    if (is_count(value)) into.set(counter, value);
  });
}

std::optional<std::uint16_t> decode_fec_mode(Bytes port_info_extended) {
  if (!get<bool>(port_info_extended, port_info_extended::kHasFec)) return std::nullopt;
  return get<std::uint16_t>(port_info_extended, port_info_extended::kFecMode);
}

FecLayout fec_layout(std::uint16_t mode, const CounterSupport& support) {
  // No source gives the layout of the other modes, low-latency Reed-Solomon (3) among them.
  switch (mode) {
    case 1: return FecLayout::per_lane;  // Fire code
    case 2:
    case 4: return support.reed_solomon ? FecLayout::per_port : FecLayout::none;
    default: return FecLayout::none;
  }
}

void decode_fec_counters(Bytes data, FecLayout layout, CounterValues& into) {
  if (layout == FecLayout::per_port) {
    into.set_from_field(Counter::fec_corrected_blocks, get(data, fec_counters::kPortCorrected), 32);
    into.set_from_field(Counter::fec_uncorrectable_blocks, get(data, fec_counters::kPortUncorrectable), 32);
  } else if (layout == FecLayout::per_lane) {
    sum_lanes(data, fec_counters::lane_corrected, Counter::fec_corrected_blocks, into);
    sum_lanes(data, fec_counters::lane_uncorrectable, Counter::fec_uncorrectable_blocks, into);
  }
}

Gauges decode_error_details(Bytes data) {
  Gauges details;
  std::size_t field = 0;
  for (const GaugeInfo& row : gauges_of(ReadingKind::error_details))
    details.add(row.gauge, get<double>(data, error_detail(field++)));
  return details;
}

}  // namespace fabric_inspect::mad
