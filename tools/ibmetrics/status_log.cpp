#include "ibmetrics/status_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "common/caveats.hpp"

namespace fabric_inspect::cli {

/// What lies behind links that are down is no gap, however much of the fabric it is.
void StatusLog::note_switches(const Fabric& fabric) {
  const auto now = static_cast<std::size_t>(std::ranges::count_if(fabric.nodes, &Node::is_switch));
  const std::size_t before = std::exchange(switches_, now).value_or(now);
  if (now != before)
    warn(
        fmt::format("{} connected now, and {} before", counted(now, "switch is", "switches are"), with_commas(before)));
}

void StatusLog::note(const monitor::Sweep& sweep) {
  const std::optional<std::string> earlier_outage = std::exchange(outage_, sweep.outage);
  if (outage_) {
    if (outage_ != earlier_outage) warn("the fabric is out of reach: " + *outage_);
    causes_.clear();
    return;
  }
  note_switches(sweep.topology->fabric);
  if (sweep.is_complete()) {
    if (earlier_outage || !causes_.empty()) warn("all that is connected is in sight again");
    causes_.clear();
    // Firmware is all that can be missing here. Hosts come and go, so once is enough.
    if (!has_told_of_firmware_)
      has_told_of_firmware_ = warn_if_partial(monitor::SweepObservation(sweep)) != Exit::clean;
    return;
  }

  const std::size_t told = causes_.size();
  for (const Gap& gap : sweep.topology->fabric.gaps) causes_.insert(gap.cause);
  for (monitor::Slot slot = 0; slot < sweep.samples.size(); ++slot) {
    if (sweep.is_stale(slot)) causes_.insert(*sweep.samples[slot].missing);
  }
  if (causes_.size() == told) return;
  warn("the fabric is in sight only in part");
  warn_if_partial(monitor::SweepObservation(sweep));
}

}  // namespace fabric_inspect::cli
