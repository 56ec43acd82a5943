#include "monitor/topology_keeper.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace fabric_inspect {
namespace {

using namespace std::chrono_literals;

/// Less than a minute, because a step can come late while silent devices time out.
constexpr auto kRoutinePeriod = 48s;
constexpr auto kShortestPause = 100ms;

}  // namespace

TopologyKeeper::TopologyKeeper(mad::Scheduler& scheduler, const Watch& watch)
    : clock_(scheduler.clock()), watch_(watch), walker_(scheduler) {}

Instant TopologyKeeper::next_work() const {
  if (!walker_.is_done()) return Instant::max();
  return suspects_.empty() ? last_routine_ + watch_.recheck_step : last_batch_ + kShortestPause;
}

void TopologyKeeper::tend() {
  if (!walker_.is_done()) return;
  if (walker_.revision() != published_revision_) publish();
  const Instant now = clock_.now();
  if (now < next_work()) return;

  Rechecks rechecks;
  add_suspects(rechecks);
  if (now >= last_routine_ + watch_.recheck_step) {
    add_troubled(rechecks, now);
    add_routine(rechecks, now);
  }
  last_batch_ = now;
  walker_.revisit(std::move(rechecks));
}

void TopologyKeeper::publish() {
  published_revision_ = walker_.revision();
  Topology next{walker_.fabric()};
  Fabric& fabric = next.fabric;
  if (fabric.origin->port != 0 && fabric.port(*fabric.origin).link.state == PortState::down) {
    throw AccessError("the link of the local port is down", "check its cable and its switch");
  }
  fabric.source = watch_.source;
  fabric.taken_at = std::chrono::floor<std::chrono::seconds>(clock_.wall());
  apply_name_map(fabric, watch_.names);
  Selection selection = select(fabric);
  next.ports = std::move(selection.ports);
  fabric.gaps = std::move(selection.gaps);
  // A host that is missing may turn up anywhere.
  routine_ = selection.missing_hosts.empty() ? next.ports : select_part(fabric, {}).ports;

  if (!topology_) last_routine_ = last_batch_ = clock_.now();
  note_troubles(next);
  topology_ = std::make_shared<const Topology>(std::move(next));
}

Selection TopologyKeeper::select(const Fabric& fabric) {
  if (watch_.selector.selects_all()) return select_part(fabric, {});
  Selection selection;
  try {
    selection = select_part(fabric, watch_.selector);
  } catch (const InputError& none_left) {
    if (!topology_) throw;
    selection.gaps.push_back({std::nullopt, Cause::host_not_found, none_left.what()});
    selection.missing_hosts.emplace_back();
  }
  for (const PortRef ref : selection.ports) {
    if (fabric.node(ref).is_switch()) ever_selected_.insert({fabric.node(ref).id, ref.port});
  }
  for (const PortKey key : ever_selected_) {
    const auto index = fabric.find(key.node);
    const Port* port = index ? fabric.nodes[*index].find_port(key.port) : nullptr;
    if (port != nullptr && !port->peer) selection.ports.push_back({*index, key.port});
  }
  std::ranges::sort(selection.ports);
  selection.ports.erase(std::unique(selection.ports.begin(), selection.ports.end()), selection.ports.end());
  return selection;
}

void TopologyKeeper::note_troubles(const Topology& now) {
  std::map<PortKey, Trouble> troubles;
  const auto note = [&](PortKey key, bool is_silence) {
    const auto known = troubles_.find(key);
    troubles.emplace(key, known != troubles_.end() ? known->second : Trouble{clock_.now(), clock_.now(), is_silence});
  };
  for (const Gap& gap : now.fabric.gaps) {
    if (gap.at) note({now.fabric.node(*gap.at).id, gap.at->port}, true);
  }
  const auto old_slots = topology_ ? earlier_slots(*topology_, now) : std::vector<std::optional<Slot>>{};
  for (Slot slot = 0; slot < old_slots.size(); ++slot) {
    const LinkEnd& link = now.port(slot).link;
    const bool had_link = old_slots[slot] && topology_->has_link(*old_slots[slot]);
    // A link in `init` is about to get its LIDs.
    const bool is_unsettled = now.has_link(slot) ? link.state != PortState::active &&
                                                       (!had_link || topology_->port(*old_slots[slot]).link != link)
                                                 : had_link;
    if (is_unsettled || (link.state != PortState::active && troubles_.contains(now.key(slot))))
      note(now.key(slot), false);
  }
  troubles_ = std::move(troubles);
}

/// An adapter is reached through the port that faces it, which tells at once where the link is down.
void TopologyKeeper::add_link(Rechecks& rechecks, PortRef end) const {
  const Fabric& fabric = topology_->fabric;
  rechecks.push_back({fabric.node(end).id.guid, end.port, true});
  const Port* port = fabric.node(end).find_port(end.port);
  if (port != nullptr && port->peer) rechecks.push_back({fabric.node(*port->peer).id.guid, port->peer->port, true});
}

void TopologyKeeper::add_suspects(Rechecks& rechecks) {
  for (const PortKey suspect : std::exchange(suspects_, {})) {
    const auto index = topology_->fabric.find(suspect.node);
    if (!index) continue;
    add_link(rechecks, {*index, suspect.port});
    if (suspect.port != 0) continue;
    for (const Port& port : topology_->fabric.nodes[*index].ports) add_link(rechecks, {*index, port.number});
  }
}

/// Silence is asked at intervals that double. A port that is down costs only its switch a MAD, so it is asked oftener.
void TopologyKeeper::add_troubled(Rechecks& rechecks, Instant now) {
  for (auto& [key, trouble] : troubles_) {
    const Duration pause = (trouble.checked - trouble.since) / (trouble.is_silence ? 1 : 8);
    if (now - trouble.checked < pause || pause > kRoutinePeriod) continue;
    trouble.checked = now;
    const NodeIndex index = *topology_->fabric.find(key.node);
    add_link(rechecks, {index, key.port});
    if (!topology_->fabric.nodes[index].lid()) rechecks.push_back({key.node.guid});
  }
}

void TopologyKeeper::add_routine(Rechecks& rechecks, Instant now) {
  const Fabric& fabric = topology_->fabric;
  const auto key_of = [&](PortRef ref) { return PortKey{fabric.node(ref).id, ref.port}; };
  const auto add_port = [&](PortRef ref) {
    const auto peer = fabric.port(ref).peer;
    rechecks.push_back({fabric.node(ref).id.guid, ref.port, peer && !fabric.node(*peer).is_switch()});
  };
  // The local port costs the fabric nothing, and is the first to hear of a new subnet manager.
  rechecks.push_back({fabric.node(*fabric.origin).id.guid});
  if (fabric.origin->port != 0) add_port(*fabric.origin);

  const auto ports = static_cast<double>(routine_.size());
  routine_owed_ = std::min(ports, routine_owed_ + ports * to_seconds(now - last_routine_) / to_seconds(kRoutinePeriod));
  last_routine_ = now;
  auto next = std::ranges::upper_bound(routine_, last_in_routine_, {}, key_of);
  for (; routine_owed_ >= 1; --routine_owed_, ++next) {
    if (next == routine_.end()) next = routine_.begin();
    last_in_routine_ = key_of(*next);
    if (!fabric.node(*next).is_switch()) continue;
    if (next == routine_.begin() || std::prev(next)->node != next->node)
      rechecks.push_back({fabric.node(*next).id.guid});
    add_port(*next);
  }
}

}  // namespace fabric_inspect
