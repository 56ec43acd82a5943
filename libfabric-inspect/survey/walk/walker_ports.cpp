#include <algorithm>
#include <utility>

#include "survey/walk/walker.hpp"

namespace fabric_inspect::survey {
namespace {

/// Ports are taken up one after another, not all at once: the later its turn, the likelier it is that a neighbour has
/// already probed its link.
constexpr unsigned kPortsAtOnce = 2;

bool can_carry_smps(const LinkEnd& link) { return link.has_link(); }

}  // namespace

const Walker::Exit& Walker::exit(PortRef ref) const {
  return visits_[ref.node].exits[fabric_.node(ref).is_switch() ? ref.port - 1 : 0];
}

Walker::Exit& Walker::exit(PortRef ref) { return const_cast<Exit&>(std::as_const(*this).exit(ref)); }

mad::Request Walker::port_info_request(PortRef ref, const mad::DirectedRoute& route) const {
  const auto& capabilities = fabric_.port(ref).address->capabilities;
  const bool is_extended = capabilities && (capabilities->mask & capability::kExtendedSpeeds) != 0;
  return {mad::kPortInfo, ref.port | (is_extended ? mad::kKnowsExtendedSpeeds : 0), route};
}

void Walker::explore_next(NodeIndex index) {
  Visit& visit = visits_[index];
  // Speeds cannot be decoded without the capabilities that come with the address.
  if (visit.is_stalled || visit.address.stage != Stage::settled) return;
  while (visit.ports_being_read < kPortsAtOnce && visit.next_exit < visit.exits.size()) {
    const PortRef ref{index, fabric_.nodes[index].ports[visit.next_exit++].number};
    if (exit(ref).stage != Stage::wanted) continue;
    exit(ref).stage = Stage::asking;
    ++visit.ports_being_read;
    if (!explore_by_return_trip(ref)) read_port(ref);
  }
}

/// A neighbour's probe says that it is cabled to this port, but may have met a twin with our GUID. Probing back would
/// cost a MAD a link. Instead PortInfo, which is needed anyway, travels out of this port and back out of the
/// neighbour's: it comes in here only if the two are cabled together.
bool Walker::explore_by_return_trip(PortRef ref) {
  const Visit& visit = visits_[ref.node];
  const auto is_here = [&](const Arrival& arrival) { return arrival.info.entry_port == ref.port; };
  if (return_trip_credit_ < 0 || exit(ref).sight || exit(ref).rechecks > 0) return false;
  if (std::ranges::count_if(visit.parked, is_here) != 1 || switches_.count(visit.info.guid) != 1) return false;

  const PortRef neighbour = std::ranges::find_if(visit.parked, is_here)->from;
  const auto out = visit.route.through(ref.port);
  const auto back = out && fabric_.node(neighbour).is_switch() ? out->through(neighbour.port) : std::nullopt;
  if (!back) return false;

  ask(ref.node, port_info_request(ref, *back), mad::Expect::maybe, [this, ref, neighbour](const mad::Answer& answer) {
    const bool came_back = answer && mad::get(answer.data, mad::port_info::kEntryPort) == ref.port;
    return_trip_credit_ = std::min(return_trip_credit_ + (came_back ? 1 : -1), 16);
    if (!came_back) return read_port(ref);
    exit(ref).sight = sight_of(neighbour);
    on_port_read(ref, answer.data);
  });
  return true;
}

void Walker::read_port(PortRef ref) {
  const mad::Request request = port_info_request(ref, visits_[ref.node].route);
  ask(ref.node, request, mad::Expect::answer, [this, ref](const mad::Answer& answer) {
    note_outcome(ref.node, answer);
    if (answer) return on_port_read(ref, answer.data);
    --visits_[ref.node].ports_being_read;
    answer.outcome == mad::Outcome::refused ? settle(ref) : postpone(ref, answer.cause());
    explore_next(ref.node);
  });
}

void Walker::on_port_read(PortRef ref, mad::Bytes port_info) {
  store_link(ref, port_info, [this, ref] {
    --visits_[ref.node].ports_being_read;
    if (!can_carry_smps(fabric_.port(ref).link)) {
      exit(ref).sight.reset();
      disconnect(ref);
      settle(ref);
    } else if (exit(ref).sight) {
      settle(ref);
    } else {
      probe(ref);
    }
    explore_next(ref.node);
  });
}

void Walker::probe(PortRef ref) {
  const auto route = visits_[ref.node].route.through(ref.port);
  if (!route) {
    visits_[ref.node].has_progressed = false;  // only a shorter route can help
    return postpone(ref, Cause::hop_limit);
  }
  ask(ref.node, {.attribute = mad::kNodeInfo, .route = *route}, mad::Expect::maybe,
      [this, ref](const mad::Answer& answer) {
        const auto info = answer ? mad::decode_node_info(answer.data) : std::nullopt;
        info && info->entry_port != 0 ? on_sight(ref, *info) : on_probe_failed(ref, answer);
      });
}

/// The silence may be the far end's, the link's or that of the route so far. Reading the port again tells which.
void Walker::on_probe_failed(PortRef ref, const mad::Answer& answer) {
  if (answer.outcome == mad::Outcome::silent) return postpone(ref, Cause::no_answer);
  if (answer.outcome != mad::Outcome::lost) return settle(ref, Cause::bad_answer);

  const mad::Request request = port_info_request(ref, visits_[ref.node].route);
  ask(ref.node, request, mad::Expect::answer, [this, ref](const mad::Answer& again) {
    note_outcome(ref.node, again);
    if (!again) return postpone(ref, Cause::no_answer);
    const LinkEnd link = mad::decode_link_end(again.data, fabric_.port(ref).address->capabilities);
    if (can_carry_smps(link)) return settle(ref, Cause::no_answer);
    update_link(ref, link);
    disconnect(ref);
    settle(ref, Cause::link_dropped);
  });
}

void Walker::settle(PortRef ref, std::optional<Cause> failure) {
  exit(ref).stage = Stage::settled;
  update(exit(ref).failure, failure);
  release_parked(ref);
}

void Walker::postpone(PortRef ref, Cause cause) {
  exit(ref).stage = Stage::wanted;
  update(exit(ref).failure, cause);
}

/// In the next round, reads the port and probes through it afresh.
void Walker::look_again(PortRef ref) {
  Visit& visit = visits_[ref.node];
  if (visit.exits.empty()) return;
  const bool was_dormant = std::exchange(visit.is_dormant, false);
  if (exit(ref).stage != Stage::settled && !was_dormant) return;
  exit(ref).stage = Stage::wanted;
  exit(ref).sight.reset();
  visit.has_progressed = true;
}

}  // namespace fabric_inspect::survey
