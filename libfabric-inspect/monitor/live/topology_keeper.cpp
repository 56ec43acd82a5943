#include "monitor/live/topology_keeper.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.hpp"

namespace fabric_inspect::monitor {
namespace {

using namespace std::chrono_literals;

/// Less than a minute, because a step can come late while silent devices time out.
constexpr auto kRoutinePeriod = 48s;
constexpr auto kShortestPause = 100ms;
constexpr auto kManagerPeriod = 10s;

/// A recheck that fails and then succeeds changes nothing, and a new topology is costly to those who take the sweeps.
bool is_same_topology(const Topology& a, const Topology& b) {
  const auto is_same_port = [](const Port& x, const Port& y) {
    return x.number == y.number && x.address == y.address && x.link == y.link && x.peer == y.peer;
  };
  const auto is_same_device = [&](const Node& x, const Node& y) {
    return x.id == y.id && x.kind == y.kind && x.device_id == y.device_id && x.description == y.description &&
           x.managed == y.managed &&
           (x.ports.shares_with(y.ports) || std::ranges::equal(x.ports, y.ports, is_same_port));
  };
  const auto is_same_manager = [](const SubnetManager& x, const SubnetManager& y) {
    return x.at == y.at && x.state == y.state && x.priority == y.priority;
  };
  return a.ports == b.ports && a.fabric.gaps == b.fabric.gaps &&
         std::ranges::equal(a.fabric.nodes, b.fabric.nodes, is_same_device) &&
         std::ranges::equal(*a.fabric.managers, *b.fabric.managers, is_same_manager);
}

std::optional<PortState> local_state(const Fabric& fabric) {
  return fabric.origin->port == 0 ? PortState::active : fabric.port(*fabric.origin).link->state;
}

}  // namespace

const Address& local_address(const Fabric& fabric) {
  return (fabric.origin->port == 0 ? fabric.node(*fabric.origin).ports.front() : fabric.port(*fabric.origin)).address;
}

void check_local_link(const LinkEnd& link) {
  if (link.state != PortState::down) return;
  throw AccessError("the link of the local port is down", "check its cable and its switch");
}

TopologyKeeper::TopologyKeeper(mad::Scheduler& scheduler, const MonitorOptions& options, LastingSelection& selection)
    : clock_(scheduler.clock()), options_(options), selection_(selection), walker_(scheduler) {}

void TopologyKeeper::retry_gaps() {
  for (const auto& [key, trouble] : troubles_) {
    if (trouble.is_silence) suspect_link(key);
  }
}

Instant TopologyKeeper::next_work() const {
  if (!walker_.is_done()) return Instant::max();
  return suspects_.empty() ? last_routine_ + options_.recheck_step : last_batch_ + kShortestPause;
}

bool TopologyKeeper::has_news_that_can_wait() const { return has_news() && clock_.now() - last_routine_ < 4s; }

void TopologyKeeper::tend() {
  if (!walker_.is_done()) return;
  if (has_news()) publish();
  const Instant now = clock_.now();
  if (now < next_work()) return;

  Rechecks rechecks;
  add_suspects(rechecks);
  if (now >= last_routine_ + options_.recheck_step) {
    add_troubled(rechecks, now);
    add_managers(rechecks, now);
    add_routine(rechecks, now);
  }
  last_batch_ = now;
  walker_.revisit(std::move(rechecks));
}

void TopologyKeeper::publish() {
  published_revision_ = walker_.revision();
  Topology next{walker_.shared_fabric()};
  Fabric& fabric = next.fabric;
  if (fabric.origin->port != 0) check_local_link(std::as_const(fabric).port(*fabric.origin).link);
  fabric.source = options_.source;
  fabric.taken_at = std::chrono::floor<std::chrono::seconds>(clock_.wall());
  saved::apply_name_map(fabric, options_.names);
  if (topology_) next.other_fabrics = topology_->other_fabrics;
  if (!topology_ && options_.note_other_fabrics) next.other_fabrics = options_.note_other_fabrics(fabric);
  topology::Selection selection = selection_.select(fabric);
  next.ports = std::move(selection.ports);
  fabric.gaps = std::move(selection.gaps);
  if (topology_ && is_same_topology(*topology_, next)) return;
  // A host that is missing may turn up anywhere, and so may a shard's link.
  const bool needs_all_ports = !selection.missing_hosts.empty() || !options_.shard.is_whole();
  all_ports_ = needs_all_ports ? topology::select_part(fabric, {}).ports : std::vector<PortRef>{};

  if (!topology_) last_routine_ = last_batch_ = managers_checked_ = clock_.now();
  note_managers(fabric);
  note_troubles(next);
  topology_ = std::make_shared<const Topology>(std::move(next));
}

void TopologyKeeper::note_managers(const Fabric& now) {
  std::vector<NodeId> masters;
  for (const SubnetManager& master : now.masters()) masters.push_back(now.node(master.at).id);
  const bool has_new_master = !masters.empty() && std::exchange(masters_, masters) != masters;
  if (!topology_) return;
  const Address& was = local_address(topology_->fabric);
  const Address& is = local_address(now);
  if (!has_new_master && was.lid == is.lid && was.sm_lid == is.sm_lid &&
      local_state(topology_->fabric) == local_state(now))
    return;
  ++manager_changes_;
  // It may have changed every port, so each one's turn is now.
  routine_owed_ = static_cast<double>(std::numeric_limits<Slot>::max());
  last_routine_ = std::min(last_routine_, clock_.now() - options_.recheck_step);
}

void TopologyKeeper::note_troubles(const Topology& now) {
  std::map<PortKey, Trouble> troubles;
  const auto note = [&](PortKey key, bool is_silence, bool is_news) {
    const auto known = troubles_.find(key);
    const bool is_old = !is_news && known != troubles_.end() && known->second.is_silence == is_silence;
    troubles.emplace(key, is_old ? known->second : Trouble{clock_.now(), clock_.now(), is_silence});
  };
  for (const Gap& gap : now.fabric.gaps) {
    if (gap.at) note({now.fabric.node(*gap.at).id, gap.at->port}, true, false);
  }
  // A link that went down may soon return, and one in `init` is about to get its LIDs.
  const auto old_slots = topology_ ? earlier_slots(*topology_, now) : std::vector<std::optional<Slot>>{};
  for (Slot slot = 0; slot < old_slots.size(); ++slot) {
    const std::optional<PortState> state = now.port(slot).link->state;
    const bool has_changed =
        old_slots[slot] ? topology_->port(*old_slots[slot]).link->state != state : now.has_link(slot);
    if (state != PortState::active && (has_changed || troubles_.contains(now.key(slot)))) {
      note(now.key(slot), false, has_changed);
    }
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
  // More would take several time-outs in a row, and whatever is suspected meanwhile would have to wait.
  unsigned silences_left = 2 * options_.limits.smp_window;
  for (auto& [key, trouble] : troubles_) {
    const Duration pause = (trouble.checked - trouble.since) / (trouble.is_silence ? 1 : 8);
    if (now - trouble.checked < pause || pause > kRoutinePeriod || (trouble.is_silence && silences_left == 0)) continue;
    silences_left -= trouble.is_silence ? 1 : 0;
    trouble.checked = now;
    const NodeIndex index = *topology_->fabric.find(key.node);
    add_link(rechecks, {index, key.port});
    if (!topology_->fabric.nodes[index].lid()) rechecks.push_back({key.node.guid});
  }
}

/// A new master can have the old one's LID, and the local port then shows no change.
void TopologyKeeper::add_managers(Rechecks& rechecks, Instant now) {
  if (now - managers_checked_ < kManagerPeriod) return;
  managers_checked_ = now;
  for (const SubnetManager& manager : *topology_->fabric.managers) {
    if (manager.at != topology_->fabric.origin) add_link(rechecks, manager.at);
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

  const auto ports = static_cast<double>(routine().size());
  routine_owed_ = std::min(ports, routine_owed_ + ports * to_seconds(now - last_routine_) / to_seconds(kRoutinePeriod));
  last_routine_ = now;
  auto next = std::ranges::upper_bound(routine(), last_in_routine_, {}, key_of);
  for (; routine_owed_ >= 1; --routine_owed_, ++next) {
    if (next == routine().end()) next = routine().begin();
    last_in_routine_ = key_of(*next);
    if (!fabric.node(*next).is_switch()) continue;
    if (next == routine().begin() || std::prev(next)->node != next->node)
      rechecks.push_back({fabric.node(*next).id.guid});
    add_port(*next);
  }
}

}  // namespace fabric_inspect::monitor
