#include "monitor/live/firmware_keeper.hpp"

#include <algorithm>
#include <utility>

#include "survey/firmware.hpp"

namespace fabric_inspect::monitor {
namespace {

constexpr Duration kFirmwarePeriod = std::chrono::minutes(10);
constexpr Duration kFirstFirmwarePause = std::chrono::seconds(30);
/// Uptime comes in whole seconds, from a clock that is not ours.
constexpr Duration kBootTimeSlack = std::chrono::seconds(5);

/// Calls `visit(node, its first slot, the first after it)` for each watched node that has firmware of its own.
void for_each_board(const Topology& topology, auto visit) {
  for (Slot first = 0, end = 0; first < topology.size(); first = end) {
    while (end < topology.size() && topology.ports[end].node == topology.ports[first].node) ++end;
    if (topology.node(first).kind != NodeKind::aggregation) visit(topology.node(first), first, end);
  }
}

}  // namespace

void FirmwareKeeper::ask(std::shared_ptr<const Topology> topology) {
  if (topology != bare_) {
    bare_ = std::move(topology);
    completed_.reset();
    shared_lids_.emplace(bare_->fabric);
    std::erase_if(records_,
                  [&](const auto& each) { return !each.second.is_asking && !bare_->fabric.find(each.first); });
  }
  const Instant now = asked_at_ = scheduler_.clock().now();
  for_each_board(*bare_, [&](const Node& node, Slot, Slot) {
    Record& record = records_[node.id];
    if (now >= record.due && !record.is_asking && !record.fresh && !record.is_silent) ask_node(node, record);
  });
}

bool FirmwareKeeper::is_busy() const {
  const Instant overdue_at = asked_at_ + Duration(scheduler_.limits().retry.timeout) / 4;
  return asking_ > 0 && (has_had_answer_ || scheduler_.clock().now() < overdue_at);
}

void FirmwareKeeper::ask_node(const Node& node, Record& record) {
  const auto request = survey::firmware_request(node, *shared_lids_);
  if (const auto* obstacle = std::get_if<Unknown>(&request)) return learn(record, {.missing = *obstacle});
  record.asked_at = std::get<mad::Request>(request).destination.lid;
  record.is_asking = true;
  ++asking_;
  scheduler_.ask(node.id, std::get<mad::Request>(request),
                 [this, &record](const mad::Answer& answer) { on_answer(record, answer); });
}

void FirmwareKeeper::on_answer(Record& record, const mad::Answer& answer) {
  record.is_asking = false;
  --asking_;
  has_had_answer_ |= static_cast<bool>(answer);
  Node read;
  survey::take_firmware(read, answer);
  record.fresh = {std::move(read.firmware), std::move(read.firmware_missing)};
  if (!record.fresh->firmware) return;
  const auto uptime = std::exchange(record.fresh->firmware->uptime_seconds, std::nullopt);
  if (uptime) record.fresh->boot_time = answer.at - std::chrono::seconds(*uptime);
}

void FirmwareKeeper::learn(Record& record, Reading reading) {
  Reading& known = record.known;
  const bool is_same_start = known.boot_time && reading.boot_time
                                 ? std::chrono::abs(*known.boot_time - *reading.boot_time) < kBootTimeSlack
                                 : known.boot_time == reading.boot_time;
  if (is_same_start && known.firmware == reading.firmware && known.missing == reading.missing) return;
  known = std::move(reading);
  completed_.reset();
}

void FirmwareKeeper::complete(Sweep& sweep, std::span<const NodeId> fallen) {
  for (const NodeId id : fallen) {
    const auto found = records_.find(id);
    if (found == records_.end()) continue;
    Record& record = found->second;
    record.fresh.reset();
    record.due = Instant::min();
    learn(record, {record.known.firmware, record.known.missing});
  }
  for_each_board(*bare_, [&](const Node& node, Slot first, Slot end) {
    Record& record = records_[node.id];
    bool is_certain = false;
    record.is_silent = true;
    for (Slot slot = first; slot < end; ++slot) {
      if (!bare_->has_link(slot)) continue;
      const std::optional<Cause> missing = sweep.samples[slot].missing;
      record.is_silent &= missing == Cause::no_answer;
      is_certain |= bare_->port(slot).address.lid == record.asked_at && missing != Cause::unconfirmed &&
                    missing != Cause::duplicate_lid;
    }
    if (record.is_asking && !record.known.firmware && !record.known.missing) {
      learn(record, {.missing = Unknown{Cause::no_answer, std::string(explain(Cause::no_answer))}});
    }
    std::optional<Reading> fresh = std::exchange(record.fresh, std::nullopt);
    if (!fresh || !is_certain) return;
    record.pause = fresh->firmware ? Duration{} : std::clamp(2 * record.pause, kFirstFirmwarePause, kFirmwarePeriod);
    record.due = scheduler_.clock().now() + (fresh->firmware ? kFirmwarePeriod : record.pause);
    learn(record, std::move(*fresh));
  });
  if (!completed_) completed_ = with_firmware();
  sweep.topology = completed_;
}

std::shared_ptr<const Topology> FirmwareKeeper::with_firmware() const {
  auto topology = std::make_shared<Topology>(*bare_);
  topology->boot_times.resize(topology->fabric.nodes.size());
  for (const auto& [id, record] : records_) {
    const auto index = topology->fabric.find(id);
    if (!index) continue;
    topology->fabric.nodes[*index].firmware = record.known.firmware;
    topology->fabric.nodes[*index].firmware_missing = record.known.missing;
    topology->boot_times[*index] = record.known.boot_time;
  }
  return topology;
}

}  // namespace fabric_inspect::monitor
