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
  mad::put(data, mad::class_port_info::kRedirectLid, port.address.lid.value_or(Lid{0}));
  mad::put(data, mad::class_port_info::kRedirectQueuePair, queue_pair);
  return mad::status::kRedirect;
}

}  // namespace

Status answer_performance(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  const Behaviour& device = subnet.behaviour(question.entry.node);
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
  const auto put_counter = [&, now = subnet.clock().now()](Counter counter, mad::Field field) {
    mad::put(data, field, std::min(counters.read(counter, now), UINT64_MAX >> (64 - field.bits)));
  };
  data[1] = question.port_select;
  switch (question.attribute) {
    case mad::kPortCounters.id:
      for (const Counter counter : kCounters) {
        if (support.is_in_basic(counter)) put_counter(counter, {info(counter).basic_bit, info(counter).basic_bits});
      }
      return 0;
    case mad::kPortCountersExtended.id:
      for (const Counter counter : kCounters) {
        if (!support.is_in_extended(counter)) continue;
        const mad::Field field = mad::bytes_at(info(counter).extended_byte, 8);
        if (!is_error(counter) || device.long_errors == LongErrors::counts) put_counter(counter, field);
        if (is_error(counter) && device.long_errors == LongErrors::no_counts) mad::put(data, field, UINT64_MAX - 1);
      }
      return support.extended ? 0 : mad::status::kUnsupported;
    case mad::kPortExtendedSpeedsCounters.id:
      put_counter(Counter::fec_corrected_blocks, mad::fec_counters::kPortCorrected);
      put_counter(Counter::fec_uncorrectable_blocks, mad::fec_counters::kPortUncorrectable);
      return support.reed_solomon ? 0 : mad::status::kUnsupported;
    case mad::kPortRcvErrorDetails.id:
      for (std::size_t i = 0; i < counters.error_details.size(); ++i)
        mad::put(data, mad::error_detail(i), counters.error_details[i]);
      return device.has_error_details ? 0 : mad::status::kUnsupported;
    case mad::kPortSamplesControl.id: mad::put(data, mad::kSamplesTick, kTick); return 0;
    default: return mad::status::kUnsupported;
  }
}

}  // namespace fabric_inspect::sim
