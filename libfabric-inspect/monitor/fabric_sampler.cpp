#include "monitor/fabric_sampler.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "monitor/counter_sweeper.hpp"

namespace fabric_inspect {
namespace {

using namespace std::chrono_literals;

/// How soon a request to stop is noticed.
constexpr Duration kBriefly = 20ms;

/// All that lives only as long as one opening of the local port.
struct Connection {
  Connection(const Watch& watch, Clock& clock, std::shared_ptr<const Sweep> earlier)
      : transport(watch.connect()),
        scheduler(*transport, clock, watch.limits),
        keeper(scheduler, watch),
        sweeper(scheduler, keeper, std::move(earlier)) {}

  void step(Instant until) {
    scheduler.step(std::min(until, keeper.next_work()));
    keeper.tend();
  }

  std::unique_ptr<mad::Transport> transport;
  mad::Scheduler scheduler;
  TopologyKeeper keeper;
  CounterSweeper sweeper;
};

class FabricSampler final : public Sampler {
 public:
  FabricSampler(Watch watch, Clock& clock) : watch_(std::move(watch)), clock_(clock) {}

  void start(const std::stop_token& stop, const Progress& progress) override {
    connection_.emplace(watch_, clock_, last_);
    while (!connection_->keeper.topology() && !stop.stop_requested()) {
      connection_->step(clock_.now() + kBriefly);
      if (progress) progress(connection_->keeper.nodes_found(), "nodes found");
    }
  }

  std::shared_ptr<Sweep> sweep(Duration patience, const std::stop_token& stop) override {
    const Instant start_time = clock_.now();
    std::shared_ptr<Sweep> sweep;
    surviving([&] {
      if (!connection_) start(stop, {});
      if (!stop.stop_requested()) sweep = read(patience, stop);
    });
    if (stop.stop_requested()) return nullptr;
    if (!sweep) sweep = blind_sweep();
    sweep->time = clock_.wall();
    sweep->seconds = to_seconds(std::chrono::ceil<std::chrono::microseconds>(clock_.now() - start_time));
    last_ = sweep;
    return sweep;
  }

  void rest(Instant until) override {
    if (!connection_) return clock_.sleep_until(until);
    surviving([&] { connection_->step(until); });
  }

 private:
  /// Silent devices must not hold up the rest, so once patience is spent a lull in the answers ends the sweep.
  std::shared_ptr<Sweep> read(Duration patience, const std::stop_token& stop) {
    CounterSweeper& sweeper = connection_->sweeper;
    const Instant deadline = last_ ? clock_.now() + patience : Instant::max();
    const Duration lull = Duration(watch_.limits.patience.timeout) / 4;
    sweeper.begin(!last_ && watch_.starts_thoroughly);
    for (Instant now = clock_.now(); sweeper.is_busy() && !stop.stop_requested(); now = clock_.now()) {
      if (now >= deadline && now >= sweeper.last_answer() + lull) break;
      connection_->step(now + kBriefly);
    }
    return sweeper.end();
  }

  void surviving(auto work) {
    try {
      work();
    } catch (const Error& error) {
      if (!last_) throw;
      outage_ = error.what();
      connection_.reset();
    }
  }

  std::shared_ptr<Sweep> blind_sweep() const {
    auto sweep =
        std::make_shared<Sweep>(Sweep{.topology = last_->topology, .samples = last_->samples, .outage = outage_});
    for (Sample& sample : sweep->samples) sample.missing = Cause::no_access;
    return sweep;
  }

  const Watch watch_;
  Clock& clock_;
  std::optional<Connection> connection_;
  std::shared_ptr<const Sweep> last_;
  std::string outage_;
};

}  // namespace

std::unique_ptr<Sampler> fabric_sampler(Watch watch, Clock& clock) {
  return std::make_unique<FabricSampler>(std::move(watch), clock);
}

}  // namespace fabric_inspect
