#include "ibfw/devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "jobs/host_list.hpp"
#include "survey/readings.hpp"
#include "topology/targets.hpp"

namespace fabric_inspect::cli {
namespace {

std::vector<std::string> with_files_read(std::vector<std::string> targets) {
  for (std::string& target : targets) {
    if (target.starts_with('@')) target = join(jobs::read_host_list(target), ",");
  }
  return targets;
}

void keep_targets(const FirmwareOptions& options, Devices& devices) {
  const topology::Targets targets = topology::find_targets(devices.fabric, with_files_read(options.targets));
  for (const std::string& warning : targets.warnings) warn(warning);
  std::erase_if(devices.chosen, [&](NodeIndex node) { return !std::ranges::binary_search(targets.nodes, node); });
  if (devices.chosen.empty()) throw InputError("the targets name no switch or adapter that the options leave");
  if (targets.missing.empty()) {
    std::erase_if(devices.gaps, [](const Gap& gap) { return gap.cause != Cause::host_not_found; });
  } else {
    devices.gaps.insert(
        devices.gaps.begin(),
        {.cause = Cause::host_not_found, .detail = "not on the fabric: " + jobs::compress_host_list(targets.missing)});
  }
}

}  // namespace

Devices survey_devices(source::Source& source, const FirmwareOptions& options) {
  Devices devices{.fabric = read_fabric(source, ProgressLine().callback())};
  const topology::Selection selection = source.select(devices.fabric);
  devices.gaps = selection.gaps;
  for (NodeIndex node = 0; node < devices.fabric.nodes.size(); ++node) {
    const NodeKind kind = devices.fabric.nodes[node].kind;
    const bool is_wanted = (kind == NodeKind::switch_ && (options.switches || !options.adapters)) ||
                           (kind == NodeKind::adapter && (options.adapters || !options.switches));
    if (is_wanted && selection.nodes[node]) devices.chosen.push_back(node);
  }
  if (!options.targets.empty()) keep_targets(options, devices);
  if (source.scheduler() != nullptr) {
    survey::survey_readings(*source.scheduler(), devices.fabric, {ReadingKind::firmware}, {devices.chosen},
                            ProgressLine().callback());
  }
  return devices;
}

}  // namespace fabric_inspect::cli
