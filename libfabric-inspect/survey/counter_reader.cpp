#include "survey/counter_reader.hpp"

#include <memory>
#include <utility>

#include "traffic/load.hpp"

namespace fabric_inspect::survey {
namespace {

CounterReader::Result failure(const mad::Answer& answer) {
  const bool is_silent = answer.outcome == mad::Outcome::silent || answer.outcome == mad::Outcome::class_ignored;
  return {answer.cause(), {}, answer.at, is_silent};
}

/// One port's counters, which may come in two answers.
class PortReading : public std::enable_shared_from_this<PortReading> {
 public:
  PortReading(mad::Scheduler& scheduler, const CounterTarget& target, mad::CounterSupport support,
              CounterReader::Handler handler)
      : scheduler_(scheduler), target_(target), support_(support), handler_(std::move(handler)) {}

  void start(std::optional<std::uint64_t> last_error_sum) {
    if (support_.extended_errors) last_error_sum_ = last_error_sum;
    if (support_.extended) ask_extended();
    if (!last_error_sum_) ask_basic();
  }

 private:
  void ask_extended() {
    ++answers_due_;
    scheduler_.ask(target_.node, counter_request(mad::kPortCountersExtended, target_),
                   [self = shared_from_this()](const mad::Answer& answer) { self->on_extended(answer); });
  }

  void ask_basic() {
    ++answers_due_;
    scheduler_.ask(target_.node, counter_request(mad::kPortCounters, target_),
                   [self = shared_from_this()](const mad::Answer& answer) { self->on_basic(answer); });
  }

  void on_extended(const mad::Answer& answer) {
    if (answer) {
      mad::decode_extended_counters(answer.data, support_, result_.values);
      result_.at = answer.at;
    }
    const bool has_news =
        answer ? error_sum(result_.values) != last_error_sum_ : answer.outcome == mad::Outcome::refused;
    if (last_error_sum_ && has_news) ask_basic();
    note(answer, CounterAttribute::extended);
  }

  void on_basic(const mad::Answer& answer) {
    if (answer) {
      basic_ = std::make_unique<CounterValues>();
      mad::decode_basic_counters(answer.data, support_, *basic_);
      basic_at_ = answer.at;
    }
    note(answer, CounterAttribute::basic);
  }

  void note(const mad::Answer& answer, CounterAttribute attribute) {
    if (answer.outcome == mad::Outcome::refused) {
      result_.refused.add(attribute);
    } else if (!answer && !result_.is_silent) {
      result_ = failure(answer);
    }
    if (--answers_due_ > 0) return;
    if (basic_ && !result_.missing) add_basic();
    if (result_.values.empty() && !result_.missing) result_.missing = Cause::unsupported;
    handler_(result_);
  }

  void add_basic() {
    if (!result_.values.has(Counter::tx_data)) result_.at = basic_at_;
    const CounterValues merged = merge_counters(*basic_, result_.values);
    result_.long_counters_lag = merged != result_.values;
    result_.values = merged;
  }

  mad::Scheduler& scheduler_;
  CounterTarget target_;
  mad::CounterSupport support_;
  CounterReader::Handler handler_;
  std::optional<std::uint64_t> last_error_sum_;
  unsigned answers_due_ = 0;
  CounterReader::Result result_;
  std::unique_ptr<CounterValues> basic_;
  Instant basic_at_;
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

mad::Request counter_request(mad::Attribute attribute, const CounterTarget& target) {
  return {
      .attribute = attribute, .destination = {target.lid}, .port_select = target.port, .addressee = target.port_guid};
}

std::uint64_t error_sum(const CounterValues& values) {
  std::uint64_t sum = 0;
  for (const Counter counter : kCounters) {
    if (is_error(counter) && !is_fec(counter)) sum += values[counter].value_or(0);
  }
  return sum;
}

const CounterReader::Device* CounterReader::find(NodeId node, std::optional<Guid> port_guid) const {
  const auto found = devices_.find({node, port_guid});
  return found == devices_.end() ? nullptr : &found->second;
}

void CounterReader::read(const CounterTarget& target, Handler handler, std::optional<std::uint64_t> last_error_sum) {
  Device& device = devices_[{target.node, target.port_guid}];
  if (device.support) {
    return std::make_shared<PortReading>(scheduler_, target, *device.support, std::move(handler))
        ->start(last_error_sum);
  }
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
      device.support ? read(port, std::move(handler)) : handler(failure(answer));
    }
  });
}

std::optional<mad::CounterSupport> CounterReader::support(NodeId node, std::optional<Guid> port_guid) const {
  const Device* device = find(node, port_guid);
  return device == nullptr ? std::nullopt : device->support;
}

std::optional<std::uint8_t> CounterReader::tick(const CounterTarget& target) const {
  const Device* device = find(target.node, target.port_guid);
  return device == nullptr ? std::nullopt : device->tick;
}

void CounterReader::forget(const CounterTarget& target) {
  const auto found = devices_.find({target.node, target.port_guid});
  if (found != devices_.end()) found->second.support.reset();
}

}  // namespace fabric_inspect::survey
