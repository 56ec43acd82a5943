#include "survey/walk/walker.hpp"

#include <algorithm>
#include <utility>

#include "survey/key_advice.hpp"

namespace fabric_inspect::survey {
namespace {

/// A node gets this many rounds in which something fails.
constexpr unsigned kMostFailedRounds = 3;
/// Only a fabric that keeps changing needs more than a few.
constexpr unsigned kMostRounds = 256;

}  // namespace

bool is_same_node(const mad::NodeInfo& a, const mad::NodeInfo& b) {
  return a.guid == b.guid && a.kind == b.kind && a.port_count == b.port_count && a.device_id == b.device_id &&
         a.vendor_id == b.vendor_id;
}

Walker::Walker(mad::Scheduler& scheduler) : scheduler_(scheduler) {
  editable_.taken_at = std::chrono::floor<std::chrono::seconds>(scheduler.clock().wall());
  ask(0, {mad::kNodeInfo}, mad::Expect::answer, [this](const mad::Answer& answer) { on_local_node(answer); });
}

void Walker::finish(const Progress& progress) {
  while (!is_done()) {
    scheduler_.step(scheduler_.clock().now() + std::chrono::milliseconds(100));
    if (progress) progress(fabric_.nodes.size(), "nodes found");
  }
}

void Walker::on_local_node(const mad::Answer& answer) {
  const auto info = answer ? mad::decode_node_info(answer.data) : std::nullopt;
  if (!info) throw silent_local_port_error(scheduler_.key_ring());
  editable_.origin = PortRef{0, info->kind == NodeKind::switch_ ? PortNumber{0} : info->entry_port};
  const NodeIndex local = add_node(*info, {});
  visits_[local].exits.resize(fabric_.nodes[local].ports.size());
  advance(local);
}

void Walker::note_outcome(NodeIndex index, const mad::Answer& answer) {
  Visit& visit = visits_[index];
  const bool is_final = answer || answer.outcome == mad::Outcome::refused;
  (is_final ? visit.has_progressed : visit.has_failed) = true;
  visit.is_stalled |= answer.outcome == mad::Outcome::silent;
}

void Walker::on_round_end() {
  while (rounds_++ < kMostRounds) {
    if (start_round()) return;
    if (!accept_parked() && !(have_links_changed_ && recheck_twin_adapters())) break;
    if (outstanding_ > 0) return;
  }
  wind_up();
}

void Walker::revisit(std::vector<Recheck> parts) {
  std::ranges::sort(parts, {}, &Recheck::guid);
  for (NodeIndex index = 0; index < visits_.size(); ++index) {
    if (visits_[index].exits.empty()) continue;
    for (const Recheck& part : std::ranges::equal_range(parts, visits_[index].info.guid, {}, &Recheck::guid)) {
      if (part.port == 0) ask_again(index);
      if (fabric_.nodes[index].find_port(part.port) == nullptr) continue;
      const std::optional<RemotePort> sight = exit({index, part.port}).sight;
      look_again({index, part.port});
      if (!part.probes) exit({index, part.port}).sight = sight;
    }
  }
  on_round_end();
}

void Walker::wind_up() {
  rounds_ = 0;
  hints_ = {};
  for (Visit& visit : visits_) {
    visit.parked.clear();
    visit.failed_rounds = 0;
    visit.is_dormant = true;
    for (Exit& each : visit.exits) each.rechecks = 0;
  }
  if (std::exchange(have_links_changed_, false)) drop_unreachable();
}

bool Walker::has_work(NodeIndex index) const {
  const Visit& visit = visits_[index];
  const auto is_wanted = [](const auto& item) { return item.stage == Stage::wanted; };
  return is_wanted(visit.description) || is_wanted(visit.address) || is_wanted(visit.switch_info) ||
         std::ranges::any_of(visit.exits, is_wanted);
}

bool Walker::start_round() {
  std::vector<NodeIndex> unfinished;
  hints_.likely_peers.clear();
  for (NodeIndex index = 0; index < visits_.size(); ++index) {
    Visit& visit = visits_[index];
    if (std::exchange(visit.has_failed, false)) {
      ++visit.failed_rounds;
      blame_route(index, hints_);
    }
    if (!visit.is_dormant && visit.failed_rounds < kMostFailedRounds && has_work(index)) unfinished.push_back(index);
    for (const Arrival& arrival : visit.parked) hints_.likely_peers[arrival.from] = {index, arrival.info.entry_port};
  }
  if (unfinished.empty()) return false;

  const bool has_hints = !hints_.failures.empty() || !hints_.likely_peers.empty();
  if (!routes_ || has_hints) routes_.emplace(fabric_, hints_);
  const DirectedRoutes& routes = *routes_;
  for (const NodeIndex index : unfinished) {
    const auto route = routes.to(index);
    const Visit& visit = visits_[index];
    // A route that brought nothing is not tried twice.
    if (route && (*route != visit.route || visit.has_progressed)) resume(index, *route, routes.exits_to(index));
  }
  if (has_hints) routes_.reset();
  return outstanding_ > 0;
}

/// No answer but NodeInfo says who gave it, and cables move: so a route is checked before it is used again.
void Walker::resume(NodeIndex index, const mad::DirectedRoute& route, const std::vector<PortRef>& exits) {
  Visit& visit = visits_[index];
  visit.route = route;
  visit.has_progressed = false;
  visit.is_stalled = true;
  ask(index, {.attribute = mad::kNodeInfo, .route = route}, mad::Expect::answer,
      [this, index, exits](const mad::Answer& answer) {
        Visit& resumed = visits_[index];
        const auto info = answer ? mad::decode_node_info(answer.data) : std::nullopt;
        if (info && is_same_node(*info, resumed.info)) {
          resumed.is_stalled = false;
          resumed.next_exit = 0;
          return advance(index);
        }
        resumed.has_failed = true;
        for (const PortRef on_the_way : exits) look_again(on_the_way);
      });
}

void Walker::blame_route(NodeIndex index, DirectedRoutes::Hints& hints) const {
  NodeIndex at = fabric_.origin->node;
  for (const PortNumber number : visits_[index].route.exits()) {
    const Port* port = fabric_.nodes[at].find_port(number);
    ++hints.failures[{at, number}];
    if (port == nullptr || !port->peer) return;
    at = port->peer->node;
  }
}

/// Forgets what hung on links that have since dropped.
void Walker::drop_unreachable() {
  std::vector<bool> is_reached(visits_.size());
  std::vector<NodeIndex> reached{fabric_.origin->node};
  is_reached[reached.front()] = true;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Port& port : fabric_.nodes[reached[next]].ports) {
      if (!port.peer || is_reached[port.peer->node]) continue;
      is_reached[port.peer->node] = true;
      reached.push_back(port.peer->node);
    }
  }
  if (reached.size() == visits_.size()) return;

  std::ranges::sort(reached);
  keep_visits(reached);
}

void Walker::keep_visits(std::span<const NodeIndex> order) {
  keep_nodes(editable_, order);
  routes_.reset();
  std::vector<Visit> kept;
  kept.reserve(order.size());
  switches_.clear();
  port_total_ = 0;
  for (const NodeIndex old_index : order) {
    const auto index = static_cast<NodeIndex>(kept.size());
    kept.push_back(std::move(visits_[old_index]));
    if (fabric_.nodes[index].is_switch()) switches_.emplace(kept.back().info.guid, index);
    port_total_ += fabric_.nodes[index].ports.size();
  }
  visits_ = std::move(kept);
}

}  // namespace fabric_inspect::survey
