#include "monitor/live/slow_poller.hpp"

#include <algorithm>
#include <utility>

namespace fabric_inspect::monitor {

namespace {

constexpr Duration kPauseAfterFirstFailure = std::chrono::seconds(30);
/// Uptime comes in whole seconds, from a clock that is not ours.
constexpr Duration kBootTimeSlack = std::chrono::seconds(5);

bool is_of_nodes(ReadingKind kind) { return info(kind).of == ReadingInfo::Of::node; }

bool is_physical(ReadingKind kind) { return info(kind).option == kPhysicalOption; }

/// Whether the sweep has no doubt that the node answers at that LID.
bool is_lid_trusted(const Sweep& sweep, NodeId id, Lid lid) {
  const std::optional<NodeIndex> node = sweep.topology->fabric.find(id);
  const auto [first, end] = node ? sweep.topology->slots_of(*node) : std::pair<Slot, Slot>{};
  bool is_left_to_topology = true;  // as for a node that has no link in this shard
  for (Slot slot = first; slot < end; ++slot) {
    const std::optional<Cause> missing = sweep.samples.missing(slot);
    const bool is_in_doubt =
        missing == Cause::unconfirmed || missing == Cause::duplicate_lid || missing == Cause::no_answer;
    if (sweep.topology->has_link(slot) && sweep.topology->port(slot).address->lid == lid && !is_in_doubt) return true;
    is_left_to_topology &= !sweep.topology->has_link(slot) && !is_in_doubt;
  }
  const auto has_lid = [&](const Port& port) { return port.address->lid == lid; };
  return is_left_to_topology && node && std::ranges::any_of(sweep.topology->fabric.nodes[*node].ports, has_lid);
}

void book_firmware(SlowSample& sample, Reading<Firmware> firmware, WallTime read_at) {
  const auto uptime = firmware ? std::exchange(firmware.edit().uptime_seconds, std::nullopt) : std::nullopt;
  const auto boot_time = uptime ? std::optional(read_at - std::chrono::seconds(*uptime)) : std::nullopt;
  if (!boot_time || !sample.boot_time || std::chrono::abs(*sample.boot_time - *boot_time) >= kBootTimeSlack)
    sample.boot_time = boot_time;
  sample.firmware = std::move(firmware);
}

}  // namespace

SlowPoller::SlowPoller(survey::CounterReader& counters, ReadingKinds kinds, topology::Shard shard, SlowSamples earlier)
    : clock_(counters.scheduler().clock()),
      overdue_after_(counters.scheduler().limits().retry.overdue_after()),
      kinds_(kinds.list()),
      shard_(shard),
      queue_(
          counters, [this](PortRef place) { return routes_.to(place); },
          [this](survey::SlowQueue::Answer answer) { on_answer(std::move(answer)); }),
      samples_(std::move(earlier)) {
  std::erase_if(kinds_, [](ReadingKind kind) { return info(kind).period == Duration{}; });
}

void SlowPoller::adopt(std::shared_ptr<const Topology> topology) {
  if (topology == topology_) return;
  if (topology_ && std::ranges::any_of(kinds_, is_physical)) {
    const auto earlier = earlier_slots(*topology_, *topology);
    for (Slot slot = 0; slot < topology->size(); ++slot) {
      const LinkEnd& link = topology->port(slot).link;
      const LinkEnd before = earlier[slot] ? *topology_->port(*earlier[slot]).link : LinkEnd{};
      if (link.state != before.state || link.rate() != before.rate()) changed_links_.insert(topology->key(slot));
    }
  }
  const std::shared_ptr<const Topology> earlier = std::exchange(topology_, std::move(topology));
  queue_.use(topology_->fabric);
  if (earlier) return forget_nodes(*earlier);
  samples_ = samples_.within(topology_->fabric);
}

/// Those that the topology no longer has.
void SlowPoller::forget_nodes(const Topology& earlier) {
  std::vector<NodeId> gone;
  auto present = topology_->fabric.nodes.begin();
  for (const Node& node : earlier.fabric.nodes) {
    while (present != topology_->fabric.nodes.end() && present->id < node.id) ++present;
    if (present == topology_->fabric.nodes.end() || present->id != node.id) gone.push_back(node.id);
  }
  samples_ = samples_.without(gone);
  for (const NodeId node : gone) forget_turns(node);
}

void SlowPoller::forget_turns(NodeId node) {
  if (std::ranges::all_of(turns_[node], [](const Turn& each) { return each.answers_due == 0; })) turns_.erase(node);
}

SlowPoller::Turn& SlowPoller::turn(NodeId node, ReadingKind kind) {
  std::vector<Turn>& turns = turns_.try_emplace(node, kinds_.size()).first->second;
  return turns[std::ranges::find(kinds_, kind) - kinds_.begin()];
}

Instant SlowPoller::next_turn(NodeId node, ReadingKind kind, Instant after) const {
  const Duration period = info(kind).period;
  const Duration offset = from_seconds(to_seconds(period) * turn_of(node));
  return after + period - (after.time_since_epoch() + period - offset) % period;
}

Instant SlowPoller::first_turn(Slot slot, ReadingKind kind, bool is_thorough, Instant now) const {
  const NodeId node = topology_->node(slot).id;
  const bool was_read = samples_[is_of_nodes(kind) ? PortKey{node, 0} : topology_->key(slot)].gauges[kind].was_asked();
  // Which firmware a node runs and which cables it has are part of who it is, so they do not wait for their turn.
  const bool is_urgent = is_thorough || kind == ReadingKind::firmware || (is_physical(kind) && !was_read);
  return is_urgent ? now : next_turn(node, kind, now);
}

void SlowPoller::follow(std::shared_ptr<const Sweep> sweep, const CounterSweeper& sweeper, bool is_thorough) {
  followed_ = {std::move(sweep), sweeper.news(), is_thorough};
  routes_ = sweeper.routes();
}

void SlowPoller::ask_what_is_due() {
  if (!followed_) return;
  const Followed followed = *std::exchange(followed_, std::nullopt);
  const Sweep& sweep = *followed.sweep;
  const Instant now = last_progress_ = clock_.now();
  queue_.renew_routes();
  for (Slot first = 0, end = 0; first < topology_->size() && !kinds_.empty(); first = end) {
    while (end < topology_->size() && topology_->ports[end].node == topology_->ports[first].node) ++end;
    const NodeId node = topology_->node(first).id;
    for (const ReadingKind kind : kinds_) {
      Turn& its = turn(node, kind);
      if (!its.due) its.due = first_turn(first, kind, followed.is_thorough, now);
      if (its.due <= now && its.answers_due == 0) ask_node(sweep, kind, first, end);
    }
  }
  ask_changed_ports(sweep, followed.news);
  if (shard_.is_first() && !shard_.is_whole()) ask_unwatched_firmware();
}

/// Whether firmware is mixed is a question about the whole fabric.
void SlowPoller::ask_unwatched_firmware() {
  constexpr ReadingKind kind = ReadingKind::firmware;
  if (std::ranges::count(kinds_, kind) == 0) return;
  for (PortRef place; place.node < topology_->fabric.nodes.size(); ++place.node) {
    const auto [first, end] = topology_->slots_of(place.node);
    const NodeId node = topology_->fabric.node(place).id;
    Turn& its = turn(node, kind);
    if (first != end || its.due > clock_.now() || its.answers_due > 0) continue;
    its.due = next_turn(node, kind, clock_.now() + info(kind).period / 2);
    ask_places(node, kind, {&place, 1});
  }
}

void SlowPoller::ask_changed_ports(const Sweep& sweep, const CounterSweeper::News& news) {
  std::set<std::pair<Slot, ReadingKind>> wanted;
  for (const auto& [slot, counter] : news.risen) {
    for (const ReadingKind kind : kinds_) {
      if (std::ranges::count(info(kind).follows, counter) > 0) wanted.emplace(slot, kind);
    }
  }
  for (const PortKey port : std::exchange(changed_links_, {})) {
    const std::optional<Slot> slot = topology_->find(port);
    // The counters of a link that has just come up are trusted a sweep later.
    if (slot && is_lack(sweep.samples.missing(*slot))) changed_links_.insert(port);
    for (const ReadingKind kind : kinds_) {
      if (slot && is_physical(kind) && !is_of_nodes(kind)) wanted.emplace(*slot, kind);
    }
  }
  for (const auto& [slot, kind] : wanted) {
    const Node& node = topology_->node(slot);
    const Turn& its = turn(node.id, kind);
    const bool has_room = its.pause == Duration{} && its.answers_due < node.ports.size();
    if (has_room && !sweep.samples.missing(slot)) ask_places(node.id, kind, {&topology_->ports[slot], 1});
  }
}

void SlowPoller::ask_node(const Sweep& sweep, ReadingKind kind, Slot first, Slot end) {
  const NodeId node = topology_->node(first).id;
  if (kind == ReadingKind::sensors && topology_->node(first).is_switch() &&
      !shard_.has_device(topology_->fabric, topology_->ports[first]))
    return;
  std::vector<PortRef> places;
  bool has_link = false, is_silent = true;
  for (Slot slot = first; slot < end; ++slot) {
    const std::optional<Cause> missing = sweep.samples.missing(slot);
    if (is_physical(kind) ? !is_lack(missing) : !missing) places.push_back(topology_->ports[slot]);
    has_link |= topology_->has_link(slot);
    if (topology_->has_link(slot)) is_silent &= missing == Cause::no_answer;
  }
  if (is_of_nodes(kind)) {
    places.assign(has_link && is_silent ? 0 : 1, {topology_->ports[first].node, 0});
    // Until an answer is booked, the node is one that has not given any.
    const bool is_new = kind == ReadingKind::firmware && !samples_[{node, 0}].firmware.was_asked();
    if (is_new && !topology_->node(first).is_inside_a_switch()) change({node, 0}).firmware = Cause::no_answer;
  }
  if (places.empty()) return;
  // Half a period, so that a reading out of turn is not followed by another at once.
  turn(node, kind).due = next_turn(
      node, kind, clock_.now() + (is_of_nodes(kind) || is_physical(kind) ? info(kind).period / 2 : Duration{}));
  ask_places(node, kind, places);
}

void SlowPoller::ask_places(NodeId node, ReadingKind kind, std::span<const PortRef> places) {
  // Some answers come before ask() returns.
  turn(node, kind).answers_due += places.size();
  const std::size_t left_out = places.size() - queue_.ask(kind, places);
  turn(node, kind).answers_due -= left_out;
}

bool SlowPoller::is_busy() const {
  return queue_.is_busy() && (clock_.now() < last_progress_ + overdue_after_ || queue_.is_reading_registers());
}

void SlowPoller::on_answer(survey::SlowQueue::Answer answer) {
  Turn& its = turn(answer.place.node, answer.kind);
  --its.answers_due;
  const std::optional<Cause> missing = answer.result.missing();
  if (missing != Cause::no_answer && missing != Cause::class_ignored) last_progress_ = clock_.now();
  if (!missing) its.pause = {};
  its.has_answered |= !missing;
  const Duration longer_pause = std::clamp(2 * its.pause, kPauseAfterFirstFailure, kPauseAfterRefusal);
  if (answer.result.holds_for_device && its.has_answered && missing == Cause::no_answer) {
    // No refusal, then. The request may have gone by a link that had just failed.
    if (its.answers_due == 0) its.pause = longer_pause;
    its.due = clock_.now() + its.pause;
  } else if (answer.result.holds_for_device) {
    its.pause = kPauseAfterRefusal;
    its.due = missing == Cause::unsupported ? Instant::max() : clock_.now() + its.pause;
  } else if (is_lack(missing) && is_of_nodes(answer.kind)) {
    its.pause = longer_pause;
    its.due = answer.lid ? clock_.now() + its.pause : clock_.now();
  }
  answers_.push_back(std::move(answer));
}

void SlowPoller::book(Sweep& sweep, const CounterSweeper::News& news) {
  adopt(sweep.topology);
  std::set<NodeId> with_new_registers;
  for (survey::SlowQueue::Answer& answer : std::exchange(answers_, {})) {
    if (is_physical(answer.kind)) with_new_registers.insert(answer.place.node);
    book_answer(sweep, std::move(answer));
  }
  for (const NodeId node : with_new_registers) {
    for (survey::SlowQueue::Answer& answer : queue_.retractions(node)) {
      if (topology_->find(answer.place)) book_answer(sweep, std::move(answer));
    }
  }
  for (const NodeId node : news.reset) {
    queue_.forget(node);
    if (samples_[{node, 0}].boot_time || changes_.contains({node, 0})) change({node, 0}).boot_time.reset();
    for (const ReadingKind kind : kinds_) {
      turn(node, kind).due = clock_.now();
      turn(node, kind).pause = {};
    }
  }
  sweep.slow = samples_ = samples_.with(std::exchange(changes_, {}));
}

void SlowPoller::book_answer(Sweep& sweep, survey::SlowQueue::Answer answer) {
  if (!topology_->fabric.find(answer.place.node)) return forget_turns(answer.place.node);
  survey::SlowResult& result = answer.result;
  if (answer.lid && !is_lid_trusted(sweep, answer.place.node, *answer.lid)) {
    if (!result.missing()) turn(answer.place.node, answer.kind).due = clock_.now();
    return;
  }
  const WallTime read_at = clock_.time_of(result.at);
  if (answer.kind == ReadingKind::firmware)
    return book_firmware(change(answer.place), std::move(result.firmware), read_at);
  book_gauges(answer.place, answer.kind, std::move(result.gauges));
  const std::optional<Slot> slot = topology_->find(answer.place);
  if (!slot || result.counters.empty() || !sweep.samples.has_values(*slot)) return;
  sweep.samples.change(*slot, [&](Sample& sample) {
    sample.values.add(result.counters);
    sample.fec_read_at = read_at;
  });
}

/// Most ports give the same answer, such as their FEC mode. Those of one second share the first, and so its time.
void SlowPoller::book_gauges(PortKey place, ReadingKind kind, Reading<Gauges> reading) {
  const Reading<Gauges>& last = last_booked_[kind];
  const bool is_alike = reading && last && reading.missing() == last.missing() && reading->has_values_of(*last) &&
                        std::chrono::abs(reading->read_at - last->read_at) < std::chrono::seconds(1);
  GaugeReadings& gauges = change(place).gauges;
  if (is_alike) reading = last;
  gauges.set(kind, std::move(reading));
  if (gauges == last_booked_) gauges = last_booked_;
  last_booked_ = gauges;
}

}  // namespace fabric_inspect::monitor
