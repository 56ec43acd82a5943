// A GUID alone does not say which node a probe has met. A known switch is taken to be the one only if its own port
// sees the port that the probe came from. Where none does, even on a second and third look, the GUID has a twin.
#include <algorithm>
#include <tuple>
#include <utility>

#include "survey/walk/walker.hpp"

namespace fabric_inspect::survey {
namespace {

/// A link that came up, or a cable that moved, between two readings looks like a twin once.
constexpr unsigned kRechecksBeforeTwin = 2;
constexpr std::size_t kMostTwins = 64;
/// A device that invents neighbours must not exhaust memory. A subnet has 49,151 LIDs.
constexpr std::size_t kMostNodes = 200'000;
constexpr std::size_t kMostPorts = 2'000'000;

}  // namespace

void Walker::on_sight(PortRef from, const mad::NodeInfo& info) {
  exit(from).sight = RemotePort{info.guid, info.entry_port};
  const std::optional<PortRef> known = fabric_.port(from).peer;
  const bool is_as_before = known && known->port == info.entry_port && is_same_node(visits_[known->node].info, info) &&
                            visits_[known->node].info.port_guid == info.port_guid;
  if (!is_as_before) disconnect(from);
  if (is_as_before && info.kind != NodeKind::switch_ && visits_[known->node].is_dormant) ask_again(known->node);
  settle(from);
  if (fabric_.port(from).peer) return;
  info.kind == NodeKind::switch_ ? arrive({from, info}) : arrive_at_new_node({from, info});
}

void Walker::arrive(const Arrival& arrival) {
  const auto& [from, info] = arrival;
  if (fabric_.port(from).peer || exit(from).sight != RemotePort{info.guid, info.entry_port}) return;  // overtaken
  if (exit(from).sight == sight_of(from) && fabric_.node(from).is_switch()) return arrive_at_own_port(arrival);

  std::optional<PortRef> unsettled, blind;
  std::vector<PortRef> contradicting;
  bool is_ambiguous = false;
  for (auto [each, end] = switches_.equal_range(info.guid); each != end; ++each) {
    const PortRef candidate{each->second, info.entry_port};
    if (!is_same_node(visits_[candidate.node].info, info)) continue;
    const Exit& seen = exit(candidate);
    const bool is_free = !fabric_.port(candidate).peer;
    if (seen.sight == sight_of(from) && is_free) return connect(from, candidate);
    if (seen.sight == sight_of(from)) {
      is_ambiguous = true;
    } else if (seen.stage != Stage::settled) {
      unsettled = candidate;
    } else if (!seen.sight && is_free && fabric_.port(candidate).is_unexplored()) {
      blind = candidate;
    } else {
      contradicting.push_back(candidate);
    }
  }

  if (unsettled) return visits_[unsettled->node].parked.push_back(arrival);
  if (blind) return connect(from, *blind);
  if (is_ambiguous) return update(exit(from).failure, Cause::duplicate_guid);
  if (contradicting.empty() || exit(from).rechecks >= kRechecksBeforeTwin) return arrive_at_new_node(arrival);
  ++exit(from).rechecks;
  look_again(from);
  for (const PortRef candidate : contradicting) look_again(candidate);
}

/// A loopback plug, or a twin that is cabled by the same port number. Beyond a plug lies the switch that we came from.
void Walker::arrive_at_own_port(const Arrival& arrival) {
  const PortRef from = arrival.from;
  const auto& ports = fabric_.node(from).ports;
  const auto known = std::ranges::find_if(ports, [](const Port& port) { return port.peer.has_value(); });
  const auto out = visits_[from.node].route.through(from.port);
  const auto route = out && known != ports.end() ? out->through(known->number) : std::nullopt;
  if (!route) return connect(from, from);

  const RemotePort expected = sight_of(*known->peer);
  ask(from.node, {.attribute = mad::kNodeInfo, .route = *route}, mad::Expect::maybe,
      [this, arrival, expected](const mad::Answer& answer) {
        const auto info = answer ? mad::decode_node_info(answer.data) : std::nullopt;
        if (fabric_.port(arrival.from).peer) return;
        if (info && RemotePort{info->guid, info->entry_port} == expected) return connect(arrival.from, arrival.from);
        // Twins that are cabled together see each other, and either may have been found by another way.
        for (auto [each, end] = switches_.equal_range(arrival.info.guid); each != end; ++each) {
          const PortRef twin{each->second, arrival.from.port};
          if (twin == arrival.from || !is_same_node(visits_[twin.node].info, arrival.info)) continue;
          if (!fabric_.port(twin).peer && fabric_.port(twin).is_unexplored()) return connect(arrival.from, twin);
        }
        arrive_at_new_node(arrival);
      });
}

void Walker::arrive_at_new_node(const Arrival& arrival) {
  if (switches_.count(arrival.info.guid) >= kMostTwins)
    return update(exit(arrival.from).failure, Cause::duplicate_guid);
  if (visits_.size() >= kMostNodes || port_total_ >= kMostPorts)
    return update(exit(arrival.from).failure, Cause::size_limit);
  const auto route = visits_[arrival.from.node].route.through(arrival.from.port);
  if (!route) return update(exit(arrival.from).failure, Cause::hop_limit);

  const NodeIndex index = add_node(arrival.info, *route);
  connect(arrival.from, {index, arrival.info.entry_port});
  advance(index);
}

void Walker::release_parked(PortRef ref) {
  std::vector<Arrival>& parked = visits_[ref.node].parked;
  const auto here =
      std::ranges::partition(parked, [&](const Arrival& each) { return each.info.entry_port != ref.port; });
  const std::vector<Arrival> released(here.begin(), here.end());
  parked.erase(here.begin(), here.end());
  for (const Arrival& arrival : released) arrive(arrival);
}

void Walker::note_changed_link() {
  ++revision_;
  routes_.reset();
  have_links_changed_ = true;
}

void Walker::connect(PortRef a, PortRef b) {
  editable_.connect(a, b);
  note_changed_link();
  for (const auto& [here, there] : {std::pair(a, b), std::pair(b, a)}) {
    if (visits_[here.node].exits.empty()) continue;
    exit(here).sight = sight_of(there);
    exit(here).failure.reset();
  }
}

void Walker::disconnect(PortRef ref) {
  const std::optional<PortRef> peer = fabric_.port(ref).peer;
  if (!peer) return;
  for (const PortRef end : {ref, *peer}) editable_.port(end).peer.reset();
  note_changed_link();
  if (*peer == ref || visits_[peer->node].exits.empty()) return;
  look_again(*peer);
  exit(*peer).sight.reset();
}

/// A switch that stays silent cannot confirm its links, so its neighbours' word stands.
bool Walker::accept_parked() {
  bool has_accepted = false;
  for (NodeIndex index = 0; index < visits_.size(); ++index) {
    for (const Arrival& arrival : std::exchange(visits_[index].parked, {})) {
      const PortRef here{index, arrival.info.entry_port};
      if (fabric_.port(arrival.from).peer || exit(arrival.from).sight != sight_of(here)) continue;
      if (fabric_.port(here).peer) {
        update(exit(arrival.from).failure, Cause::duplicate_guid);
      } else {
        connect(arrival.from, here);
        has_accepted = true;
      }
    }
  }
  return has_accepted;
}

/// An adapter that was moved during the walk is seen twice, as twins are. A second look finds one place empty.
bool Walker::recheck_twin_adapters() {
  std::vector<std::tuple<Guid, PortNumber, NodeIndex>> seen;
  for (NodeIndex index = 0; index < visits_.size(); ++index) {
    const Node& node = fabric_.nodes[index];
    if (!node.is_switch() && node.ports.front().peer) seen.emplace_back(node.id.guid, node.ports.front().number, index);
  }
  std::ranges::sort(seen);

  bool has_asked = false;
  for (std::size_t i = 1; i < seen.size(); ++i) {
    const auto [guid, port, first] = seen[i - 1];
    const NodeIndex second = std::get<NodeIndex>(seen[i]);
    if (seen[i] != std::tuple(guid, port, second) || std::exchange(visits_[second].is_rechecked, true)) continue;
    for (const NodeIndex twin : {first, second}) look_again(*fabric_.port({twin, port}).peer);
    has_asked = true;
  }
  return has_asked;
}

}  // namespace fabric_inspect::survey
