#include "monitor/sweep_history.hpp"

#include "checks/host/host_checks.hpp"

namespace fabric_inspect::monitor {

namespace {

/// Error counts are read minutes apart, so the sweeps of a window mostly share them.
class PreviousSlowReadings final : public Observation {
 public:
  explicit PreviousSlowReadings(const Sweep& sweep) : Observation(sweep.topology->fabric), slow_(sweep.slow) {}

  const GaugeReadings& gauges(PortRef place) const override { return slow_[fabric.key(place)].previous; }
  ReadingKinds asked() const override { return {ReadingKind::physical}; }

 private:
  const SlowSamples& slow_;
};

}  // namespace

checks::Diagnosis diagnose(const SweepWindow& window, const checks::FabricQuestion& question) {
  const SweepObservation now(*window.sweep);
  std::deque<SweepObservation> earlier;
  checks::Evidence evidence{now, {}, *window.last_peers};
  const PreviousSlowReadings previous(*window.sweep);
  if (window.sweep->slow.has_previous_readings()) evidence.earlier.push_back(&previous);
  for (const auto& sweep : window.earlier)
    evidence.earlier.push_back(&earlier.emplace_back(*sweep, SweepObservation::Stale::kept));
  return now.fabric.source == Provenance::sysfs ? checks::diagnose_local_ports(evidence, question)
                                                : checks::diagnose(evidence, question);
}

SweepWindow SweepHistory::add(std::shared_ptr<const Sweep> sweep) {
  last_time_ = sweep->time;
  if (last_ && last_->topology != sweep->topology) {
    last_peers_ = std::make_shared<topology::LastPeers>(
        last_peers_->after(last_->topology->fabric, sweep->topology->fabric, sweep->time));
  }
  SweepWindow window{sweep, {older_.begin(), older_.end()}, last_peers_};
  if (last_ && (older_.empty() || older_.back() != last_)) window.earlier.push_back(last_);
  if (sweep->outage) return window;

  last_ = std::move(sweep);
  if (older_.empty() || std::chrono::abs(last_->time - older_.back()->time) >= spacing_) older_.push_back(last_);
  if (older_.size() > kept_) older_.pop_front();
  return window;
}

SweepWindow SweepHistory::add(const Frame& frame) {
  if (frame.before && frame.before->time != last_time_) {
    add(frame.before);
    older_.assign(frame.before->outage ? 0 : 1, frame.before);
  }
  return add(frame.sweep);
}

}  // namespace fabric_inspect::monitor
