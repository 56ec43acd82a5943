#include "monitor/live/fabric_sampler.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "monitor/live/counter_sweeper.hpp"
#include "monitor/live/slow_poller.hpp"

namespace fabric_inspect::monitor {
namespace {

using namespace std::chrono_literals;

/// How soon a request to stop is noticed.
constexpr Duration kBriefly = 20ms;

/// All that lives only as long as one opening of the local port.
struct Connection {
  Connection(const MonitorOptions& options, LastingSelection& selection, Clock& clock,
             const std::shared_ptr<const Sweep>& earlier)
      : transport(options.connect()),
        scheduler(*transport, clock, options.limits),
        keeper(scheduler, options, selection),
        reader(scheduler),
        sweeper(reader, keeper, earlier),
        poller(reader, options.readings, options.shard, earlier ? earlier->slow : SlowSamples{}) {}

  /// Within a sweep, which has the thread to itself.
  void step_sweep(Instant until) {
    scheduler.step(std::min(until, sweeper.next_work()));
    sweeper.tend();
  }

  /// The rechecks of ports cannot wait for the end of a long sweep, but a new topology can wait a little.
  void step_long_sweep(Instant until) {
    step_sweep(keeper.has_news_that_can_wait() ? until : std::min(until, keeper.next_work()));
    if (!keeper.has_news_that_can_wait()) keeper.tend();
  }

  /// Between sweeps, with all the upkeep of the topology.
  void step(Instant until) {
    step_sweep(std::min(until, keeper.next_work()));
    keeper.tend();
  }

  std::unique_ptr<mad::Transport> transport;
  mad::Scheduler scheduler;
  TopologyKeeper keeper;
  survey::CounterReader reader;
  CounterSweeper sweeper;
  SlowPoller poller;
  bool has_swept = false;
};

class FabricSampler final : public Sampler {
 public:
  FabricSampler(MonitorOptions options, Clock& clock)
      : options_(std::move(options)), selection_(options_.selector, options_.shard), clock_(clock) {}

  void start(const std::stop_token& stop, const survey::Progress& progress) override {
    refresh_keys();
    const Instant began = clock_.now();
    connection_.emplace(options_, selection_, clock_, last_);
    connection_->scheduler.use_keys(keys_);
    while (!connection_->keeper.topology() && !stop.stop_requested()) {
      connection_->step(clock_.now() + kBriefly);
      if (progress) progress(connection_->keeper.nodes_found(), "nodes found");
    }
    walk_seconds_ = seconds_since(began);
  }

  std::shared_ptr<Sweep> sweep(Duration timeout, const std::stop_token& stop) override {
    // A sweep that began with a walk has overrun its time. Rates over the moment since then would be noise.
    const Instant earliest = read_at_ + std::min<Duration>(timeout, 750ms);
    while (clock_.now() < earliest && !stop.stop_requested()) rest(std::min(earliest, clock_.now() + kBriefly));

    const Instant began = clock_.now();
    std::shared_ptr<Sweep> sweep;
    surviving([&] {
      refresh_keys();
      if (!connection_ && began >= reconnect_at_) start(stop, {});
      if (connection_ && !stop.stop_requested()) sweep = read(timeout, stop);
    });
    if (stop.stop_requested()) return nullptr;
    if (!sweep) sweep = blind_sweep();
    sweep->time = clock_.wall();
    sweep->began = began;
    sweep->began_at = clock_.time_of(began);
    sweep->seconds = seconds_since(began);
    sweep->walk_seconds = walk_seconds_;
    const mad::Scheduler::Statistics totals = statistics();
    sweep->mads_sent = totals.sent;
    sweep->timeouts = totals.timeouts;
    last_ = sweep;
    return sweep;
  }

  void rest(Instant until) override {
    if (!connection_) return clock_.sleep_until(until);
    surviving([&] {
      connection_->poller.ask_what_is_due();
      connection_->step(until);
      connection_->sweeper.follow_topology();
    });
  }

 private:
  std::shared_ptr<Sweep> read(Duration timeout, const std::stop_token& stop) {
    CounterSweeper& sweeper = connection_->sweeper;
    connection_->scheduler.set_timing_slack(std::clamp<Duration>(timeout / 5, 10ms, 60ms));
    read_at_ = clock_.now();
    const Instant deadline = last_ ? read_at_ + timeout : Instant::max();
    // Silent devices must not hold up the rest, so past the deadline a lull in the answers ends the waiting.
    const auto wait = [&] {
      const Duration lull = options_.limits.retry.overdue_after();
      Duration quiet{};
      for (Instant now = clock_.now(); !stop.stop_requested() && sweeper.is_busy();) {
        if (now >= deadline && quiet >= lull) break;
        const bool is_long = now - read_at_ >= options_.recheck_step;
        is_long ? connection_->step_long_sweep(now + kBriefly) : connection_->step_sweep(now + kBriefly);
        const Instant before = std::exchange(now, clock_.now());
        // A step that took longer was a pause of this process, and no silence of the fabric.
        quiet = std::min(quiet + std::min(now - before, kBriefly), now - sweeper.last_progress());
      }
    };
    connection_->poller.ask_what_is_due();
    sweeper.begin();
    wait();
    sweeper.check_local_port();
    wait();
    std::shared_ptr<Sweep> sweep = sweeper.end();
    poll_slow_readings(sweep, stop);
    connection_->has_swept = true;
    reconnect_pause_ = {};
    return sweep;
  }

  /// What is asked after one sweep is booked in the next. Only a connection's first sweep waits for it.
  void poll_slow_readings(const std::shared_ptr<Sweep>& sweep, const std::stop_token& stop) {
    SlowPoller& poller = connection_->poller;
    poller.book(*sweep, connection_->sweeper.news());
    poller.follow(sweep, connection_->sweeper, !last_ && options_.starts_thoroughly);
    if (connection_->has_swept) return;
    poller.ask_what_is_due();
    while (poller.is_busy() && !stop.stop_requested()) connection_->step(clock_.now() + kBriefly);
    poller.book(*sweep, {});
  }

  void refresh_keys() {
    std::shared_ptr<const mad::Keys> keys = options_.keys ? options_.keys() : nullptr;
    if (keys == keys_) return;
    keys_ = std::move(keys);
    reconnect_at_ = {};
    if (!connection_) return;
    connection_->scheduler.use_keys(keys_);
    connection_->keeper.retry_gaps();
    connection_->sweeper.reconsider();
  }

  void surviving(auto work) {
    try {
      work();
    } catch (const Error& error) {
      if (!last_) throw;
      outage_ = error.what();
      if (connection_) disconnect();
    }
  }

  /// To find the port still down costs nothing. A walk in vain does, and so does a MAD that may have raised a trap.
  void disconnect() {
    const bool was_costly = connection_->keeper.topology() || connection_->scheduler.statistics().timeouts > 0;
    if (was_costly && !connection_->has_swept) {
      reconnect_pause_ = std::clamp<Duration>(2 * reconnect_pause_, 1s, 1min);
      reconnect_at_ = clock_.now() + reconnect_pause_;
    }
    of_past_connections_ = statistics();
    connection_.reset();
  }

  mad::Scheduler::Statistics statistics() const {
    const auto present = connection_ ? connection_->scheduler.statistics() : mad::Scheduler::Statistics{};
    return {of_past_connections_.sent + present.sent, of_past_connections_.timeouts + present.timeouts};
  }

  double seconds_since(Instant start) const {
    return to_seconds(std::chrono::ceil<std::chrono::microseconds>(clock_.now() - start));
  }

  std::shared_ptr<Sweep> blind_sweep() const {
    auto sweep = std::make_shared<Sweep>(
        Sweep{.topology = last_->topology, .samples = last_->samples, .slow = last_->slow, .outage = outage_});
    for (Slot slot = 0; slot < sweep->samples.size(); ++slot) sweep->samples.set_missing(slot, Cause::no_access);
    return sweep;
  }

  const MonitorOptions options_;
  LastingSelection selection_;
  Clock& clock_;
  std::shared_ptr<const mad::Keys> keys_;
  std::optional<Connection> connection_;
  std::shared_ptr<const Sweep> last_;
  std::string outage_;
  Instant read_at_ = Instant::min();  // when the last reading of counters began
  Instant reconnect_at_;
  Duration reconnect_pause_{};
  mad::Scheduler::Statistics of_past_connections_;
  double walk_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> fabric_sampler(MonitorOptions options, Clock& clock) {
  return std::make_unique<FabricSampler>(std::move(options), clock);
}

}  // namespace fabric_inspect::monitor
