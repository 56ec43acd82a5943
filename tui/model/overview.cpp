#include "tui/model/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "tui/model/usage.hpp"

namespace fabric_inspect::tui {
namespace {

void note_stale_ports(const Scene& scene, std::vector<std::string>& notices) {
  std::map<Cause, std::pair<Slot, std::size_t>> first_and_count;
  for (Slot slot = 0; slot < scene.status.size(); ++slot) {
    if (!scene.status[slot].is_stale) continue;
    ++first_and_count.try_emplace(*scene.sample(slot).missing, slot, 0).first->second.second;
  }
  for (const auto& [cause, ports] : first_and_count) {
    const std::string first = scene.index->place(scene.topology().ports[ports.first]);
    const std::string others = ports.second > 1 ? " and " + counted(ports.second - 1, "more port") : "";
    notices.push_back(fmt::format("No counters from {}{}: {}", first, others, explain(cause)));
  }
}

std::vector<std::string> find_notices(const Scene& scene) {
  if (const auto& outage = scene.frame.sweep->outage) return {"Nothing can be read: " + *outage};
  const Fabric& fabric = scene.topology().fabric;
  std::vector<std::string> notices;
  if (fabric.managers && fabric.managers->empty()) {
    notices.emplace_back("No subnet manager is running. Counters are read by LID, which only it gives out.");
  }
  note_stale_ports(scene, notices);
  if (!fabric.gaps.empty()) {
    const std::string count = fabric.gaps.size() == 1 ? "Gap" : counted(fabric.gaps.size(), "gap") + ", the first";
    notices.push_back(count + ": " + describe(fabric, fabric.gaps.front()));
  }
  return notices;
}

}  // namespace

Overview overview_of(const Scene& scene, Series earlier_loads) {
  Overview overview{.load_history = std::move(earlier_loads), .notices = find_notices(scene)};
  Throughput sent;
  for (const Slot end : scene.index->links) {
    const Usage usage = usage_of_link(scene, end);
    overview.linked += usage.linked > 0;
    overview.stale += usage.stale > 0;
    overview.saturated += usage.saturated > 0;
  }
  for (const Group& host : scene.index->hosts) {
    for (const Slot slot : host.slots)
      sent.add(flows_of_link(scene, slot).tx.bytes_per_second, scene.status[slot].capacity);
  }
  overview.bytes_per_second = sent.bytes_per_second;
  if (overview.load_history.size() == kHistoryLength) overview.load_history.erase(overview.load_history.begin());
  overview.load_history.emplace_back(sent.share());
  return overview;
}

}  // namespace fabric_inspect::tui
