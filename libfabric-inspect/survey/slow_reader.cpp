#include "survey/slow_reader.hpp"

#include <deque>

#include "mad/general_info.hpp"
#include "model/devices.hpp"
#include "model/fec.hpp"
#include "survey/physical/register_access.hpp"

namespace fabric_inspect::survey {

namespace {

SlowResult device_failure(const mad::Answer& answer) {
  return {.gauges = answer.cause(), .at = answer.at, .holds_for_device = answer.outcome != mad::Outcome::garbled};
}

/// The port's FEC mode decides the layout of its counters. Both attributes are optional.
///
/// Most directed routes share their first links. When one of those fails, every SMP times out, so only two windows'
/// worth are with the scheduler at once. That leaves room for those that find the failure.
class FecReader final : public SlowReader {
 public:
  explicit FecReader(CounterReader& counters)
      : counters_(counters), room_(2 * counters.scheduler().limits().smp_window) {}

  bool applies(const Fabric& fabric, PortRef place) const override {
    const Port& port = fabric.port(place);
    return port.link->speed >= Speed::fdr && port.address->capabilities &&
           (port.address->capabilities->mask2 & capability2::kPortInfoExtended) != 0 &&
           counters_.support(fabric.node(place).id, port.address->port_guid);
  }

  bool needs_route(const Node& /*node*/) const override { return true; }

  void read(const SlowTarget& target, Handler handler) override {
    waiting_.emplace_back(&target, std::move(handler));
    ask_next();
  }

 private:
  void ask_next() {
    if (room_ == 0 || waiting_.empty()) return;
    --room_;
    read_mode(*waiting_.front().first, std::move(waiting_.front().second));
    waiting_.pop_front();
  }

  void read_mode(const SlowTarget& target, Handler handler) {
    const auto on_mode = [this, &target, handler = std::move(handler)](const mad::Answer& answer) {
      ++room_;
      ask_next();
      if (!answer) return handler(device_failure(answer));
      const std::optional<std::uint16_t> mode = mad::decode_fec_mode(answer.data);
      if (!mode) return handler({.gauges = Cause::unsupported, .at = answer.at});
      read_counters(target, *mode, answer.at, handler);
    };
    counters_.scheduler().ask(target.node, {mad::kPortInfoExtended, target.port, *target.route}, on_mode,
                              mad::Expect::maybe);
  }

  Gauges with_mode(std::uint16_t mode, Instant at) const {
    Gauges gauges;
    gauges.read_at = counters_.scheduler().clock().time_of(at);
    gauges.add(Gauge::fec_mode, fec_mode_name(mode));
    return gauges;
  }

  void read_counters(const SlowTarget& target, std::uint16_t mode, Instant at, const Handler& handler) {
    const auto support = counters_.support(target.node, target.port_guid).value_or(mad::CounterSupport{});
    const mad::FecLayout layout = mad::fec_layout(mode, support);
    if (layout == mad::FecLayout::none) {
      return handler(
          {.gauges = {with_mode(mode, at), mode == 0 ? std::nullopt : std::optional(Cause::unsupported)}, .at = at});
    }
    const auto on_counters = [=, this](const mad::Answer& answer) {
      SlowResult result = answer ? SlowResult{.at = answer.at} : device_failure(answer);
      result.gauges = {with_mode(mode, answer.at), result.missing()};
      if (answer) mad::decode_fec_counters(answer.data, layout, result.counters);
      handler(std::move(result));
    };
    counters_.scheduler().ask(target.node, counter_request(mad::kPortExtendedSpeedsCounters, target), on_counters,
                              mad::Expect::maybe);
  }

  CounterReader& counters_;
  unsigned room_;
  std::deque<std::pair<const SlowTarget*, Handler>> waiting_;
};

class ErrorDetailReader final : public SlowReader {
 public:
  explicit ErrorDetailReader(mad::Scheduler& scheduler) : scheduler_(scheduler) {}

  bool applies(const Fabric& fabric, PortRef place) const override { return fabric.port(place).peer.has_value(); }

  void read(const SlowTarget& target, Handler handler) override {
    const auto on_answer = [this, handler = std::move(handler)](const mad::Answer& answer) {
      if (!answer) return handler(device_failure(answer));
      Gauges details = mad::decode_error_details(answer.data);
      details.read_at = scheduler_.clock().time_of(answer.at);
      handler({.gauges = std::move(details), .at = answer.at});
    };
    scheduler_.ask(target.node, counter_request(mad::kPortRcvErrorDetails, target), on_answer, mad::Expect::maybe);
  }

 private:
  mad::Scheduler& scheduler_;
};

class FirmwareReader final : public SlowReader {
 public:
  explicit FirmwareReader(RegisterAccess& registers) : registers_(registers) {}

  bool applies(const Fabric& fabric, PortRef place) const override { return !fabric.node(place).is_inside_a_switch(); }

  std::optional<Unknown> obstacle(const Node& node) const override { return unless_mellanox(node); }

  void read(const SlowTarget& target, Handler handler) override {
    const mad::Request request{
        .attribute = mad::kGeneralInfo, .destination = {target.lid}, .addressee = target.port_guid};
    registers_.scheduler().ask(
        target.node, request, [this, target, handler = std::move(handler)](const mad::Answer& answer) {
          registers_.note_general_info(target, answer);
          SlowResult result =
              answer ? SlowResult{.firmware = mad::decode_general_info(answer.data)} : without_value({answer.cause()});
          result.at = answer.at;
          handler(std::move(result));
        });
  }

  SlowResult without_value(Unknown why) const override { return {.firmware = std::move(why)}; }

 private:
  RegisterAccess& registers_;
};

}  // namespace

std::optional<Unknown> unless_mellanox(const Node& node) {
  if (is_mellanox_silicon(node.vendor_id.value_or(0), node.device_id.value_or(0))) return std::nullopt;
  return Unknown{Cause::unsupported, "another vendor's device"};
}

std::unique_ptr<SlowReader> make_slow_reader(ReadingKind kind, CounterReader& counters, RegisterAccess& registers) {
  switch (kind) {
    case ReadingKind::fec: return std::make_unique<FecReader>(counters);
    case ReadingKind::error_details: return std::make_unique<ErrorDetailReader>(counters.scheduler());
    case ReadingKind::firmware: return std::make_unique<FirmwareReader>(registers);
    case ReadingKind::module: return make_module_reader(registers);
    case ReadingKind::physical: return make_error_rate_reader(registers);
    case ReadingKind::sensors: return make_sensor_reader(registers);
    case ReadingKind::counters:
    case ReadingKind::driver:
    case ReadingKind::routes:
    case ReadingKind::multicast:
    case ReadingKind::adaptive_routing:
    case ReadingKind::lane_tables:
    case ReadingKind::partitions: break;
  }
  return nullptr;
}

}  // namespace fabric_inspect::survey
