#include "survey/counter_reader.hpp"

#include <utility>

#include "traffic/load.hpp"

namespace fabric_inspect::survey {
namespace {

CounterReader::Result failure(const mad::Answer& answer) {
  const bool is_silent = answer.outcome == mad::Outcome::silent || answer.outcome == mad::Outcome::class_ignored;
  return {answer.cause(), {}, answer.at, is_silent};
}

}  // namespace

std::optional<CounterTarget> counter_target(const Fabric& fabric, PortRef ref) {
  const auto is_unconfigured = [&](PortRef end) {
    return !fabric.node(end).is_switch() &&
           fabric.port(end).link->state.value_or(PortState::active) != PortState::active;
  };
  const Address& address = fabric.port(ref).address;
  if (!address.lid || is_unconfigured(ref) || (fabric.origin && is_unconfigured(*fabric.origin))) return std::nullopt;
  return CounterTarget{fabric.node(ref).id, ref.port, *address.lid, address.port_guid,
                       traffic::has_known_wait_unit(fabric.node(ref))};
}

mad::Request counter_request(mad::Attribute attribute, const CounterTarget& target) {
  return {
      .attribute = attribute, .destination = {target.lid}, .port_select = target.port, .addressee = target.port_guid};
}

std::uint64_t error_sum(const CounterValues& values) {
  std::uint64_t sum = 0;
  for_each_counter([&](auto counter) {
    if constexpr (is_error(counter) && !is_fec(counter)) sum += values.total(counter);
  });
  return sum;
}

const CounterReader::Device* CounterReader::find(NodeId node, std::optional<Guid> port_guid) const {
  const auto found = devices_.find({node, port_guid});
  return found == devices_.end() ? nullptr : &found->second;
}

CounterReader::Device& CounterReader::device_of(const CounterTarget& target) {
  Device& device = devices_[{target.node, target.port_guid}];
  if (device.queue == nullptr) device.queue = &scheduler_.queue_of(target.node, mad::Class::performance);
  return device;
}

void CounterReader::begin(Readings::iterator reading, Device& device, const CounterTarget& target,
                          std::optional<std::uint64_t> last_error_sum) {
  reading->device = &device;
  reading->target = target;
  // What the device counts may be other than it was.
  reading->last_error_sum = device.support ? last_error_sum : std::nullopt;
  if (device.support) return start(reading);
  if (device.waiting.size() == 1) ask_support(device);
}

void CounterReader::ask_support(Device& device) {
  const CounterTarget& target = device.waiting.front().target;
  const mad::Request request{
      .attribute = mad::kClassPortInfo, .destination = {target.lid}, .addressee = target.port_guid};
  scheduler_.ask(*device.queue, request, [this, &device](const mad::Answer& answer) { on_support(device, answer); });
}

void CounterReader::on_support(Device& device, const mad::Answer& answer) {
  if (answer) device.support = mad::decode_counter_support(answer.data);
  if (answer.outcome == mad::Outcome::refused) device.support.emplace();  // PortCounters is mandatory
  const CounterTarget& target = device.waiting.front().target;
  if (device.support && device.support->xmit_wait && target.wants_tick) {
    const auto on_tick = [&device](const mad::Answer& samples) {
      if (samples) device.tick = mad::get<std::uint8_t>(samples.data, mad::kSamplesTick);
    };
    scheduler_.ask(*device.queue, counter_request(mad::kPortSamplesControl, target), on_tick, mad::Expect::maybe);
  }
  for (Readings waiting = std::exchange(device.waiting, {}); !waiting.empty();) {
    const auto reading = waiting.begin();
    under_way_.splice(under_way_.end(), waiting, reading);
    if (device.support) {
      start(reading);
    } else {
      reading->result = failure(answer);
      finish(reading);
    }
  }
}

void CounterReader::start(Readings::iterator reading) {
  reading->support = *reading->device->support;
  reading->result = {};
  reading->basic_at.reset();
  reading->answers_due = 0;
  if (!reading->support.extended_errors) reading->last_error_sum.reset();
  if (reading->support.extended) {
    ++reading->answers_due;
    scheduler_.ask(*reading->device->queue, counter_request(mad::kPortCountersExtended, reading->target),
                   [this, reading](const mad::Answer& answer) { on_extended(reading, answer); });
  }
  if (!reading->last_error_sum) ask_basic(reading);
}

void CounterReader::ask_basic(Readings::iterator reading) {
  ++reading->answers_due;
  scheduler_.ask(*reading->device->queue, counter_request(mad::kPortCounters, reading->target),
                 [this, reading](const mad::Answer& answer) {
                   if (answer) {
                     mad::decode_basic_counters(answer.data, reading->support, reading->basic = {});
                     reading->basic_at = answer.at;
                   }
                   note(reading, answer, CounterAttribute::basic);
                 });
}

void CounterReader::on_extended(Readings::iterator reading, const mad::Answer& answer) {
  Result& result = reading->result;
  if (answer) {
    mad::decode_extended_counters(answer.data, reading->support, result.values);
    result.at = answer.at;
  }
  const bool has_news =
      answer ? error_sum(result.values) != reading->last_error_sum : answer.outcome == mad::Outcome::refused;
  if (reading->last_error_sum && has_news) ask_basic(reading);
  note(reading, answer, CounterAttribute::extended);
}

void CounterReader::note(Readings::iterator reading, const mad::Answer& answer, CounterAttribute attribute) {
  Result& result = reading->result;
  if (answer.outcome == mad::Outcome::refused) {
    result.refused.add(attribute);
  } else if (!answer && !result.is_silent) {
    result = failure(answer);
  }
  if (--reading->answers_due > 0) return;
  if (reading->basic_at && !result.missing) {
    if (!result.values.has(Counter::tx_data)) result.at = *reading->basic_at;
    const CounterValues merged = merge_counters(reading->basic, result.values);
    result.long_counters_lag = merged != result.values;
    result.values = merged;
  }
  if (result.values.empty() && !result.missing) result.missing = Cause::unsupported;
  finish(reading);
}

void CounterReader::finish(Readings::iterator reading) {
  reading->handler(reading->result);
  reading->handler.reset();
  pool_.take_from(under_way_, reading);
}

std::optional<mad::CounterSupport> CounterReader::support(NodeId node, std::optional<Guid> port_guid) const {
  const Device* device = find(node, port_guid);
  return device == nullptr ? std::nullopt : device->support;
}

void CounterReader::forget(const CounterTarget& target) {
  const auto found = devices_.find({target.node, target.port_guid});
  if (found != devices_.end()) found->second.support.reset();
}

}  // namespace fabric_inspect::survey
