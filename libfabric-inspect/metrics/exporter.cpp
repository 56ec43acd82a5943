#include "metrics/exporter.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "metrics/readings.hpp"

namespace fabric_inspect::metrics {
namespace {

/// ibdoctor would judge old totals alone. As a metric, that half of a check would read as all of it.
checks::Diagnosis diagnose_one_reading(const Fabric& fabric, const checks::FabricQuestion& question) {
  checks::FabricQuestion narrowed = question;
  for (const checks::FabricCheck& check : checks::fabric_checks()) {
    if (check.needs == checks::Needs::counters) narrowed.rules.skip.emplace_back(check.name);
  }
  checks::Diagnosis diagnosis = checks::diagnose(fabric, nullptr, narrowed);
  for (checks::Skipped& skipped : diagnosis.skipped) {
    if (skipped.cause == checks::SkipCause::not_chosen && question.rules.chooses(skipped.check)) {
      skipped.cause = checks::SkipCause::no_second_reading;
    }
  }
  return diagnosis;
}

}  // namespace

void Exporter::write(Exposition& out, const std::shared_ptr<const monitor::Sweep>& sweep) {
  if (sweep->outage) return write_collection(out, *sweep, Devices(monitor::Topology{}), style_);

  std::vector<bool> unseen = unseen_links(*sweep);
  if (earlier_.empty() || earlier_.back()->topology != sweep->topology || unseen != devices_->is_unseen) {
    devices_.emplace(*sweep->topology).is_unseen = std::move(unseen);
    links_.update(*sweep->topology, *devices_, sweep->began);
  }
  write_inventory(out, *sweep, *devices_);
  links_.write(out);
  write_counters(out, *sweep, *devices_, style_);
  judge(out, *sweep);
  write_collection(out, *sweep, *devices_, style_);

  if (earlier_.size() == kSweepsJudged) earlier_.pop_front();
  earlier_.push_back(sweep);
}

void Exporter::judge(Exposition& out, const monitor::Sweep& sweep) const {
  const Fabric fabric = fabric_with_readings(sweep);
  try {
    if (earlier_.empty()) return write_findings(out, fabric, diagnose_one_reading(fabric, question_));
    const Fabric before = fabric_with_readings(*earlier_.front());
    write_findings(out, fabric, checks::diagnose(fabric, &before, question_));
  } catch (const InputError&) {
    // The last adapter that --rail matches has gone. The sweep has a gap that says so, and there is nothing to judge.
  }
}

}  // namespace fabric_inspect::metrics
