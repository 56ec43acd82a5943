#include "metrics/exporter.hpp"

#include "base/error.hpp"

namespace fabric_inspect::metrics {

Exporter::Exporter(Style style, checks::FabricQuestion question)
    : style_(std::move(style)), question_(std::move(question)) {}

void Exporter::write(Exposition& out, const std::shared_ptr<const monitor::Sweep>& sweep) {
  if (sweep->outage) return write_collection(out, *sweep, {}, style_);

  const monitor::SweepWindow window = history_.add(sweep);
  std::vector<bool> unseen = unseen_links(*sweep);
  if (topology_ != sweep->topology || unseen != devices_->is_unseen) {
    topology_ = sweep->topology;
    devices_.emplace(*topology_, style_.shard).is_unseen = std::move(unseen);
    links_.emplace(*topology_, *devices_, *window.last_peers, style_.shard);
  }
  write_inventory(out, *sweep, *devices_, style_);
  links_->write(out);
  write_counters(out, *sweep, *devices_, style_);
  write_gauges(out, *sweep, *devices_, style_);
  // A saved fabric has the readings of every link.
  question_.is_of_one_shard = !style_.shard.is_whole() && !sweep->is_saved();
  try {
    const checks::Diagnosis diagnosis = monitor::diagnose(window, question_);
    write_findings(out, topology_->fabric, diagnosis, {style_.shard, topology_->fabric, *window.last_peers});
    write_cable_names(out, *sweep, diagnosis, *window.last_peers, style_.shard);
  } catch (const InputError&) {
    // The last adapter that --rail matches has gone. The sweep has a gap that says so, and there is nothing to judge.
  }
  write_collection(out, *sweep, *devices_, style_);
}

}  // namespace fabric_inspect::metrics
