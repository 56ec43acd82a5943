#include "survey/counter_reader.hpp"

#include <memory>
#include <utility>

#include "traffic/load.hpp"

namespace fabric_inspect::survey {
namespace {

mad::Request counter_request(mad::Attribute attribute, const CounterTarget& target) {
  return {
      .attribute = attribute, .destination = {target.lid}, .port_select = target.port, .addressee = target.port_guid};
}

CounterReader::Result failure(const mad::Answer& answer) {
  const bool is_silent = answer.outcome == mad::Outcome::silent || answer.outcome == mad::Outcome::class_ignored;
  return {answer.cause(), {}, answer.at, is_silent};
}

/// One port's counters, which may come in two answers.
struct PendingReading {
  CounterReader::Handler handler;
  mad::CounterSupport support;
  unsigned answers_due;
  CounterReader::Result result;

  void note(const mad::Answer& answer) {
    if (!answer && !result.is_silent) result = failure(answer);
    if (--answers_due == 0) handler(result);
  }
};

}  // namespace

std::optional<CounterTarget> counter_target(const Fabric& fabric, PortRef ref) {
  const auto is_unconfigured = [&](PortRef end) {
    return !fabric.node(end).is_switch() &&
           fabric.port(end).link.state.value_or(PortState::active) != PortState::active;
  };
  const Address& address = fabric.port(ref).address;
  if (!address.lid || is_unconfigured(ref) || (fabric.origin && is_unconfigured(*fabric.origin))) return std::nullopt;
  return CounterTarget{fabric.node(ref).id, ref.port, *address.lid, address.port_guid,
                       traffic::has_known_wait_unit(fabric.node(ref))};
}

const CounterReader::Device* CounterReader::find(NodeId node, std::optional<Guid> port_guid) const {
  const auto found = devices_.find({node, port_guid});
  return found == devices_.end() ? nullptr : &found->second;
}

void CounterReader::read(const CounterTarget& target, Handler handler) {
  Device& device = devices_[{target.node, target.port_guid}];
  if (device.support) return ask_counters(target, device, std::move(handler));
  device.waiting.emplace_back(target, std::move(handler));
  if (device.waiting.size() == 1) ask_support(target, device);
}

void CounterReader::ask_support(const CounterTarget& target, Device& device) {
  const mad::Request request{
      .attribute = mad::kClassPortInfo, .destination = {target.lid}, .addressee = target.port_guid};
  scheduler_.ask(target.node, request, [this, target, &device](const mad::Answer& answer) {
    if (answer) device.support = mad::decode_counter_support(answer.data);
    if (answer.outcome == mad::Outcome::refused) device.support.emplace();  // PortCounters is mandatory
    if (device.support && device.support->xmit_wait && target.wants_tick) {
      const auto on_tick = [&device](const mad::Answer& samples) {
        if (samples) device.tick = mad::get<std::uint8_t>(samples.data, mad::kSamplesTick);
      };
      scheduler_.ask(target.node, counter_request(mad::kPortSamplesControl, target), on_tick, mad::Expect::maybe);
    }
    for (auto& [port, handler] : std::exchange(device.waiting, {})) {
      device.support ? ask_counters(port, device, std::move(handler)) : handler(failure(answer));
    }
  });
}

void CounterReader::ask_counters(const CounterTarget& target, Device& device, Handler handler) {
  const mad::CounterSupport support = *device.support;
  const bool needs_basic = !support.extended_errors;
  const auto pending = std::make_shared<PendingReading>(
      PendingReading{std::move(handler), support, (needs_basic ? 1U : 0U) + (support.extended ? 1U : 0U)});
  if (support.extended) {
    scheduler_.ask(target.node, counter_request(mad::kPortCountersExtended, target),
                   [pending](const mad::Answer& answer) {
                     if (answer) mad::decode_extended_counters(answer.data, pending->support, pending->result.values);
                     pending->result.at = answer.at;
                     pending->note(answer);
                   });
  }
  if (needs_basic) {
    scheduler_.ask(target.node, counter_request(mad::kPortCounters, target), [pending](const mad::Answer& answer) {
      if (answer) mad::decode_basic_counters(answer.data, pending->support, pending->result.values);
      if (!pending->support.extended) pending->result.at = answer.at;
      pending->note(answer);
    });
  }
}

bool CounterReader::may_have_fec(const Fabric& fabric, PortRef ref) const {
  const Port& port = fabric.port(ref);
  const Device* device = find(fabric.node(ref).id, port.address.port_guid);
  return device != nullptr && device->support && !device->lacks_fec && port.link.speed >= Speed::fdr &&
         port.address.capabilities && (port.address.capabilities->mask2 & capability2::kPortInfoExtended) != 0;
}

void CounterReader::read_fec(const CounterTarget& target, const mad::DirectedRoute& route, Handler handler) {
  Device& device = devices_[{target.node, target.port_guid}];
  // Both attributes are optional, and some devices ignore what they lack.
  const auto on_mode = [this, target, &device, handler = std::move(handler)](const mad::Answer& mode) {
    device.lacks_fec |= mode.outcome == mad::Outcome::refused;
    const auto layout =
        mode && device.support ? mad::decode_fec_layout(mode.data, *device.support) : mad::FecLayout::none;
    if (layout == mad::FecLayout::none) return handler({mode ? Cause::unsupported : mode.cause(), {}, mode.at});

    const auto on_counters = [layout, &device, handler](const mad::Answer& answer) {
      device.lacks_fec |= answer.outcome == mad::Outcome::refused;
      Result result{answer ? std::nullopt : std::optional(answer.cause()), {}, answer.at};
      if (answer) mad::decode_fec_counters(answer.data, layout, result.values);
      handler(result);
    };
    scheduler_.ask(target.node, counter_request(mad::kPortExtendedSpeedsCounters, target), on_counters,
                   mad::Expect::maybe);
  };
  scheduler_.ask(target.node, {mad::kPortInfoExtended, target.port, route}, on_mode, mad::Expect::maybe);
}

bool CounterReader::may_have_error_details(const CounterTarget& target) const {
  const Device* device = find(target.node, target.port_guid);
  return device != nullptr && !device->lacks_error_details;
}

void CounterReader::read_error_details(const CounterTarget& target, Handler handler) {
  Device& device = devices_[{target.node, target.port_guid}];
  const auto on_answer = [&device, handler = std::move(handler)](const mad::Answer& answer) {
    device.lacks_error_details |= answer.outcome == mad::Outcome::refused;
    if (!answer) return handler({answer.cause(), {}, answer.at});
    ErrorDetails details;
    for (std::size_t i = 0; i < details.size(); ++i)
      details[i] = mad::get<std::uint16_t>(answer.data, mad::error_detail(i));
    handler({.at = answer.at, .error_details = details});
  };
  scheduler_.ask(target.node, counter_request(mad::kPortRcvErrorDetails, target), on_answer, mad::Expect::maybe);
}

std::optional<std::uint8_t> CounterReader::tick(const CounterTarget& target) const {
  const Device* device = find(target.node, target.port_guid);
  return device == nullptr ? std::nullopt : device->tick;
}

void CounterReader::forget(const CounterTarget& target) {
  const auto found = devices_.find({target.node, target.port_guid});
  if (found == devices_.end()) return;
  Device& device = found->second;
  device.support.reset();
  device.lacks_fec = device.lacks_error_details = false;
}

}  // namespace fabric_inspect::survey
