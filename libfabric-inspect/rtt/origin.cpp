#include "rtt/origin.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "rtt/payload.hpp"
#include "rtt/session_messages.hpp"
#include "rtt/socket.hpp"
#include "rtt/stage.hpp"
#include "verbs/loops.hpp"
#include "verbs/queue_pair.hpp"

namespace fabric_inspect::rtt {
namespace {

using namespace std::chrono_literals;
using verbs::Operation;

std::uint32_t largest_size(const TestPlan& plan) {
  std::uint32_t largest = 1;
  for (const auto* tests : {&plan.round_trips, &plan.streams}) {
    for (const Test& test : *tests) largest = std::max(largest, test.bytes);
  }
  return largest;
}

Setup choose_setup(Channel& channel, const Station& station, const TestPlan& plan) {
  const auto ip_of = [](const std::optional<SocketAddress>& address) {
    return address ? std::optional(address->ip) : std::nullopt;
  };
  auto offer = channel.expect<Offer>();
  Setup setup{.near_host = station.host, .far_host = std::string(fit_width(offer.host, 64))};
  setup.route = verbs::choose_route({setup.near_host, station.ports, ip_of(near_address(channel.socket()))},
                                    {setup.far_host, std::move(offer.ports), ip_of(far_address(channel.socket()))},
                                    plan.route, channel.timeout());
  if (largest_size(plan) > setup.route.largest_message) {
    throw Failure(Trouble::mismatch,
                  fmt::format("the ports carry messages of at most {} bytes", with_commas(setup.route.largest_message)),
                  "lower --size");
  }
  setup.near_cpu = station.settle_near(setup.route.near.port.device, std::nullopt);
  return setup;
}

class Origin {
 public:
  /// The thread has settled by now, so the queues and the buffer come from the adapter's NUMA node.
  Origin(Channel& channel, const Station& station, const TestPlan& plan, Setup& setup)
      : channel_(channel),
        plan_(plan),
        pair_(setup.route, verbs::QueuePair::Role::origin, largest_size(plan), plan.inline_bytes),
        times_(plan.count) {
    channel.send(Connect{reversed(setup.route), pair_.contact(), largest_size(plan), plan.inline_bytes,
                         setup.near_host == setup.far_host ? setup.near_cpu : std::nullopt,
                         static_cast<std::uint32_t>(channel.timeout() / std::chrono::milliseconds(1))});
    const auto connected = channel.expect<Connected>();
    pair_.connect(connected.contact);
    setup.inline_bytes = pair_.inline_bytes();
    setup.far_cpu = connected.cpu;
    watch_ = {channel.timeout(), [&channel] { return channel.has_news(); }, station.is_crowded() || setup.shares_cpu()};
  }

  RoundTrips time_round_trips(const Test& test) {
    start(test, test.operation != Operation::read);
    const std::span times(times_);
    verbs::time_round_trips(pair_, test.operation, test.bytes, times.first(std::min<std::size_t>(times.size(), 1000)),
                            kWarmUp, watch_);
    const std::size_t count = verbs::time_round_trips(pair_, test.operation, test.bytes, times,
                                                      plan_.budget.value_or(Duration::max()), watch_);
    stop_and_check(test);
    return {test, distribution_of(times.first(count))};
  }

  Bandwidth stream(const Test& test) {
    start(test, false);
    const verbs::Streamed streamed = verbs::stream(pair_, test.operation, test.bytes, plan_.stream_duration, watch_);
    if (test.operation == Operation::write) verbs::transfer(pair_, Operation::read, test.bytes, watch_);
    stop_and_check(test);
    return {test, streamed.messages, streamed.elapsed};
  }

 private:
  static constexpr Duration kWarmUp = 20ms;

  /// Each test has its own payload, which must go to the other end's zeroed buffer and come back.
  void start(const Test& test, bool is_echoed) {
    fill_payload(pair_.outgoing().first(test.bytes), ++tests_);
    std::ranges::fill(pair_.incoming().first(test.bytes), 0);
    channel_.send(Start{is_echoed ? std::optional(test.operation) : std::nullopt, test.bytes});
    channel_.expect<Started>();
    if (test.operation == Operation::read) verbs::transfer(pair_, Operation::write, test.bytes, watch_);
  }

  void stop_and_check(const Test& test) {
    channel_.send(Stop{});
    channel_.expect<Stopped>();
    check_payload(pair_.outgoing().first(test.bytes), pair_.incoming().first(test.bytes));
  }

  Channel& channel_;
  const TestPlan& plan_;
  verbs::QueuePair pair_;
  std::vector<Duration> times_;  // zeroed, so that the timed loop meets no fresh page
  verbs::WaitLimits watch_;
  unsigned tests_ = 0;
};

void run_stages(Channel& channel, const Station& station, const TestPlan& plan, Measurements& into, Stage& stage) {
  try {
    into.setup = choose_setup(channel, station, plan);
    stage.use(into.setup.route, into.setup.far_host);
    stage.enter("connecting the queue pairs");
    Origin origin(channel, station, plan, into.setup);
    for (const Test& test : plan.round_trips) {
      stage.enter(fmt::format("timing {}s of {}", word(test.operation), counted(test.bytes, "byte")));
      into.round_trips.push_back(origin.time_round_trips(test));
    }
    for (const Test& test : plan.streams) {
      stage.enter(fmt::format("streaming {}s of {}", word(test.operation), counted(test.bytes, "byte")));
      into.streams.push_back(origin.stream(test));
    }
    channel.send(Goodbye{});
  } catch (const verbs::Interrupted&) {
    channel.receive(channel.timeout()).reject_in_place_of("nothing");
  } catch (const PeersFailure&) {
    throw;
  } catch (const Failure& failure) {
    // The adapter can notice that the peer is gone before TCP does, and the peer may have said why.
    const bool is_cut_off = failure.trouble == Trouble::unreachable || failure.trouble == Trouble::retries_exceeded;
    if (is_cut_off && channel.has_news(200ms)) channel.receive(channel.timeout()).reject_in_place_of("nothing");
    channel.give_up(failure.problem());
    throw;
  }
}

}  // namespace

void measure(Channel& channel, const Station& station, const TestPlan& plan, Measurements& into) {
  Stage stage(channel, station.host, "choosing the ports");
  try {
    run_stages(channel, station, plan, into, stage);
  } catch (const Failure& failure) {
    stage.rethrow(failure);
  }
}

}  // namespace fabric_inspect::rtt
