#include <algorithm>

#include "sim/agents.hpp"

namespace fabric_inspect::sim {
namespace {

void put_counter_support(const mad::CounterSupport& support, mad::MutableBytes data) {
  using namespace mad::class_port_info;
  unsigned mask = 0;
  if (support.extended) mask |= support.extended_casts ? kExtended : kExtendedWithoutCasts;
  if (support.xmit_wait) mask |= kXmitWait;
  if (support.qp1_dropped) mask |= kQp1Dropped;
  if (support.reed_solomon) mask |= kReedSolomon;
  data[0] = data[1] = 1;  // base and class version
  mad::put(data, kCapabilityMask, mask);
  mad::put(data, kCapabilityMask2, (support.extended_errors ? kAdditionalExtended : 0) << kCapabilityMask2Shift);
}

Status redirect(const Port& port, std::uint32_t queue_pair, mad::MutableBytes data) {
  mad::put(data, mad::class_port_info::kRedirectLid, port.address->lid.value_or(Lid{0}));
  mad::put(data, mad::class_port_info::kRedirectQueuePair, queue_pair);
  return mad::status::kRedirect;
}

void put_counter(mad::MutableBytes data, mad::Field field, const CounterValues::Totals& totals, Counter counter) {
  mad::put(data, field, std::min(totals[static_cast<std::size_t>(counter)], UINT64_MAX >> (64 - field.bits)));
}

[[gnu::flatten]] void put_basic_counters(mad::MutableBytes data, mad::CounterSupport support,
                                         const CounterValues::Totals& totals) {
  for_each_counter([&](Counter counter) {
    if (support.is_in_basic(counter))
      put_counter(data, {info(counter).basic_bit, info(counter).basic_bits}, totals, counter);
  });
}

[[gnu::flatten]] void put_extended_counters(mad::MutableBytes data, mad::CounterSupport support, LongErrors errors,
                                            const CounterValues::Totals& totals) {
  for_each_counter([&](Counter counter) {
    if (!support.is_in_extended(counter)) return;
    const mad::Field field = mad::bytes_at(info(counter).extended_byte, 8);
    if (!is_error(counter) || errors == LongErrors::counts) put_counter(data, field, totals, counter);
    if (is_error(counter) && errors == LongErrors::no_counts) mad::put(data, field, UINT64_MAX - 1);
  });
}

}  // namespace

Status answer_performance(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  const Behaviour& device = subnet.behaviour_of(question.entry.node);
  const mad::CounterSupport& support = device.counters;
  if (device.counter_queue_pair.value_or(question.queue_pair) != question.queue_pair) {
    return redirect(subnet.truth().port(question.entry), *device.counter_queue_pair, data);
  }
  if (device.refused_counters == mad::Attribute{mad::Class::performance, question.attribute})
    return mad::status::kUnsupported;
  if (question.attribute == mad::kClassPortInfo.id) {
    put_counter_support(support, data);
    return 0;
  }
  if (subnet.truth().node(question.entry).find_port(question.port_select) == nullptr) return mad::status::kBadField;

  const PortCounters& counters = subnet.counters({question.entry.node, question.port_select});
  const CounterValues::Totals totals = counters.read(question.at);
  data[1] = question.port_select;
  switch (question.attribute) {
    case mad::kPortCounters.id: put_basic_counters(data, support, totals); return 0;
    case mad::kPortCountersExtended.id:
      put_extended_counters(data, support, device.long_errors, totals);
      return support.extended ? 0 : mad::status::kUnsupported;
    case mad::kPortExtendedSpeedsCounters.id:
      put_counter(data, mad::fec_counters::kPortCorrected, totals, Counter::fec_corrected_blocks);
      put_counter(data, mad::fec_counters::kPortUncorrectable, totals, Counter::fec_uncorrectable_blocks);
      return support.reed_solomon ? 0 : mad::status::kUnsupported;
    case mad::kPortRcvErrorDetails.id:
      for (std::size_t i = 0; i < counters.error_details().size(); ++i)
        mad::put(data, mad::error_detail(i), counters.error_details()[i]);
      return device.has_error_details ? 0 : mad::status::kUnsupported;
    case mad::kPortSamplesControl.id: mad::put(data, mad::kSamplesTick, kTick); return 0;
    default: return mad::status::kUnsupported;
  }
}

}  // namespace fabric_inspect::sim
