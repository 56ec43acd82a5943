// What a sweep costs us, apart from whatever answers. It prints a line "WHAT SECONDS" for each measurement.
//
//   sweep-cost ready HOSTS      sweeps over ready answers, in turn with a loop that only encodes, copies and decodes
//   sweep-cost flapping HOSTS   sweeps of the simulator, with all links steady and then with two that flap; the seconds
//                               are the simulated fabric's, and valgrind can count each rest and each sweep
#include <ctime>
#include <iostream>
#include <stdexcept>

#include "monitor/live/fabric_sampler.hpp"
#include "sim/clusters.hpp"
#include "sim/sim_transport.hpp"
#include "support/virtual_clock.hpp"
#include "survey/counter_reader.hpp"

/// Valgrind finds it by its name, and counts each call apart.
extern "C" [[gnu::noinline]] void counted_step(const std::function<void()>& step) { step(); }

namespace fabric_inspect {
namespace {

using namespace std::chrono_literals;

/// Of this thread's processor time, which other programs disturb less than the clock.
double seconds_for(auto work) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  const double start = now();
  work();
  return now() - start;
}

/// Gives each port the counters that the simulator gave it first. All else goes to the simulator.
class ReadyTransport final : public mad::Transport {
 public:
  explicit ReadyTransport(sim::Subnet& subnet) : simulator_(subnet), first_answers_(UINT16_MAX) {
    for (const Node& node : subnet.truth().nodes) {
      first_answers_[raw(*node.lid())] = answers_.size();
      for (const Port& port : node.ports) {
        const survey::CounterTarget target{node.id, port.number, *node.lid()};
        const auto answer_to = [&](mad::Attribute attribute) {
          return subnet.deliver(mad::encode(survey::counter_request(attribute, target), 0), {target.lid}).value().mad;
        };
        answers_.push_back({answer_to(mad::kPortCounters), answer_to(mad::kPortCountersExtended)});
      }
    }
  }

  void send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) override {
    const bool is_extended = request.attribute == mad::kPortCountersExtended;
    if (!is_extended && request.attribute != mad::kPortCounters) return simulator_.send(request, transaction, retry);
    if (log != nullptr) log->push_back(request);
    const mad::Mad sent = mad::encode(request, transaction);
    const auto& answers = answers_[first_answers_[raw(request.destination.lid)] + request.port_select - 1];
    ready_[end_++ % ready_.size()] = {&answers[is_extended], mad::get(sent, mad::header::kTransaction)};
  }

  bool receive(mad::Received& into, Instant until) override {
    if (first_ == end_) return simulator_.receive(into, until);
    const auto [answer, transaction] = ready_[first_++ % ready_.size()];
    into.mad = *answer;
    into.size = sizeof into.mad;
    into.timed_out = false;
    mad::put(into.mad, mad::header::kTransaction, transaction);
    return true;
  }

  std::optional<Guid> local_port_guid() const override { return simulator_.local_port_guid(); }
  bool is_limited_member() const override { return false; }

  std::vector<mad::Request>* log = nullptr;

 private:
  sim::SimTransport simulator_;
  std::vector<std::size_t> first_answers_;  // by LID
  std::vector<std::array<mad::Mad, 2>> answers_;
  std::array<std::pair<const mad::Mad*, std::uint64_t>, 1024> ready_{};
  std::size_t first_ = 0, end_ = 0;
};

/// A monitor's thread, with a sweep a second.
class Sweeps {
 public:
  Sweeps(monitor::MonitorOptions options, Clock& clock)
      : clock_(clock), sampler_(monitor::fabric_sampler(std::move(options), clock)) {
    sampler_->start({}, {});
    for (int warming = 0; warming < 2; ++warming) next();
  }

  /// Gives its processor time, without that of the rest before it.
  double next() {
    counted_step([&] {
      do {
        sampler_->rest(began_ + 1s);
      } while (clock_.now() < began_ + 1s);
    });
    began_ = clock_.now();
    return seconds_for([&] { counted_step([&] { last = sampler_->sweep(750ms, {}); }); });
  }

  std::shared_ptr<const monitor::Sweep> last;

 private:
  Clock& clock_;
  std::unique_ptr<monitor::Sampler> sampler_;
  Instant began_;
};

/// Gives the data that the ports have sent, so that the compiler cannot leave the decoding out.
std::uint64_t only_encode_copy_and_decode(mad::Transport& transport, const std::vector<mad::Request>& requests) {
  const mad::CounterSupport support = sim::Behaviour{}.counters;
  std::uint64_t sent = 0;
  mad::Received received;
  for (const mad::Request& request : requests) {
    transport.send(request, 1, {});
    transport.receive(received, {});
    const mad::Bytes data = mad::Bytes(received.mad).subspan(mad::attribute_offset(mad::Class::performance));
    CounterValues values;
    (request.attribute == mad::kPortCounters ? mad::decode_basic_counters : mad::decode_extended_counters)(
        data, support, values);
    sent += values.total(Counter::tx_data);
  }
  return sent;
}

void over_ready_answers(sim::Subnet& subnet) {
  auto owned = std::make_unique<ReadyTransport>(subnet);
  ReadyTransport& transport = *owned;
  Sweeps sweeps({.connect = [&] { return std::move(owned); }}, subnet.clock());
  std::vector<mad::Request> requests;
  transport.log = &requests;
  sweeps.next();
  transport.log = nullptr;
  for (int round = 0; round < 9; ++round) {
    std::cout << "sweep " << sweeps.next() << '\n';
    std::uint64_t sent = 0;
    std::cout << "loop " << seconds_for([&] { sent = only_encode_copy_and_decode(transport, requests); }) << '\n';
    if (sent == 0 || !sweeps.last->is_complete()) throw std::runtime_error("not every port was read");
  }
}

/// The links are a host's, and the uplink that directed routes take.
void with_flapping_links(sim::Subnet& subnet) {
  const sim::FaultInjection delays{.wire = 20us, .service = 100us};
  Sweeps sweeps({.connect = [&] { return std::make_unique<sim::SimTransport>(subnet, delays); }}, subnet.clock());
  const auto sweep = [&](std::string_view what) {
    sweeps.next();
    std::size_t stale = 0;
    for (monitor::Slot slot = 0; slot < sweeps.last->samples.size(); ++slot)
      stale += sweeps.last->is_stale(slot) ? 1 : 0;
    if (stale > 1) throw std::runtime_error("more ports than the lost host's were not read");
    std::cout << what << ' ' << sweeps.last->seconds << '\n';
  };
  // By then the routine rechecks have got past the hosts, and take directed routes to the switches.
  subnet.clock().sleep_until(subnet.clock().now() + 10s);
  for (int warming = 0; warming < 2; ++warming) sweeps.next();
  for (int round = 0; round < 3; ++round) sweep("steady");

  const Fabric& truth = subnet.truth();
  const PortRef host{1, 1}, leaf = *truth.port(host).peer;
  const auto leads_up = [&](const Port& port) { return port.peer && truth.node(*port.peer).is_switch(); };
  const PortRef uplink{leaf.node, std::ranges::find_if(truth.node(leaf).ports, leads_up)->number};
  for (const bool is_up : {false, true}) {
    for (const PortRef link : {host, uplink}) is_up ? subnet.bring_up(link) : subnet.take_down(link);
    // The new routes are the subnet manager's work.
    subnet.routing().connects(*truth.origin, leaf);
    for (int left = 10; sweeps.last->topology->fabric.links().size() != truth.links().size(); --left) {
      if (left == 0) throw std::runtime_error("the change was not noticed");
      sweep("flapping");
    }
  }
}

}  // namespace
}  // namespace fabric_inspect

int main(int argc, char** argv) try {
  using namespace fabric_inspect;
  if (argc != 3) throw std::runtime_error("usage: sweep-cost ready|flapping HOSTS");
  const bool is_ready = argv[1] == std::string_view("ready");
  test::VirtualClock virtual_clock;
  Clock& clock = is_ready ? system_clock() : virtual_clock;
  sim::Subnet subnet(sim::fat_tree(std::stoi(argv[2])), clock);
  for (const Link link : subnet.truth().links()) {
    for (const PortRef end : {link.a, link.b}) {
      for (const Counter counter : {Counter::tx_data, Counter::rx_data}) {
        subnet.counters(end).set(counter, 1e14 + 1e9 * end.node, clock.now());
        subnet.counters(end).set_rate(counter, 1e9, clock.now());
      }
    }
  }
  is_ready ? over_ready_answers(subnet) : with_flapping_links(subnet);
} catch (const std::exception& error) {
  std::cerr << "sweep-cost: " << error.what() << '\n';
  return 1;
}
