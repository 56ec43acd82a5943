#include "monitor/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::monitor {
namespace {

class EventFinder {
 public:
  EventFinder(const Sweep& before, const Sweep& after)
      : before_(before), after_(after), old_(*before.topology), new_(*after.topology) {}

  std::vector<Event> find() {
    if (after_.outage && !before_.outage) add(EventKind::outage, std::nullopt, [&] { return *after_.outage; });
    if (before_.outage && !after_.outage)
      add(EventKind::recovery, std::nullopt, [] { return "the local port is back"; });
    const auto old_slots = earlier_slots(old_, new_);
    if (&old_ != &new_) {
      for (Slot slot = 0; slot < new_.size(); ++slot) {
        if (old_slots[slot]) compare_port(*old_slots[slot], slot);
      }
      find_lone_nodes(old_, new_, EventKind::gone, "is out of sight");
      find_lone_nodes(new_, old_, EventKind::arrived, "has come into sight");
      compare_masters();
    }
    if (!before_.outage && !after_.outage) compare_silence(old_slots);
    for (const auto& [kind, count] : counts_) {
      if (count > kMostOfAKind)
        events_.push_back({kind, std::nullopt, fmt::format("and {} more", with_commas(count - kMostOfAKind))});
    }
    return std::move(events_);
  }

 private:
  static constexpr std::size_t kMostOfAKind = 100;

  void add(EventKind kind, std::optional<PortKey> at, auto text) {
    if (++counts_[kind] <= kMostOfAKind) events_.emplace_back(Event{kind, at}).text = text();
  }

  /// A link gives one event: at its lesser end, or at the only one that both sweeps hold.
  static bool speaks_for_link(const Topology& topology, Slot slot, const Topology& other) {
    const auto peer = topology.port(slot).peer;
    if (!peer || topology.ports[slot] <= *peer) return true;
    return !topology.find(*peer) || !other.find(PortKey{topology.fabric.node(*peer).id, peer->port});
  }

  static std::optional<PortKey> peer_key(const Topology& topology, Slot slot) {
    const auto peer = topology.port(slot).peer;
    return peer ? std::optional(PortKey{topology.fabric.node(*peer).id, peer->port}) : std::nullopt;
  }

  void compare_port(Slot old_slot, Slot slot) {
    const Port& was = old_.port(old_slot);
    const Port& is = new_.port(slot);
    const PortKey key = new_.key(slot);
    const auto link = [&] { return describe_link(new_.fabric, new_.ports[slot]); };
    const auto rate_of = [](const Port& port) {
      return port.link->rate() ? to_string(*port.link->rate()) : "an unknown rate";
    };
    const bool was_recabled = was.peer && is.peer && peer_key(old_, old_slot) != peer_key(new_, slot);

    if (old_.has_link(old_slot) && (!new_.has_link(slot) || was_recabled) && speaks_for_link(old_, old_slot, new_)) {
      add(EventKind::down, key, [&] { return describe_link(old_.fabric, old_.ports[old_slot]); });
    }
    if (new_.has_link(slot) && speaks_for_link(new_, slot, old_)) {
      if (!old_.has_link(old_slot) || was_recabled) {
        add(EventKind::up, key, [&] { return fmt::format("{}, at {}", link(), rate_of(is)); });
      } else if (was.link->rate() && is.link->rate() && was.link->rate() != is.link->rate()) {
        add(EventKind::rate, key, [&] { return fmt::format("{}: from {} to {}", link(), rate_of(was), rate_of(is)); });
      }
    }
    const bool is_first_of_node = slot == 0 || new_.ports[slot - 1].node != new_.ports[slot].node;
    if (was.address->lid != is.address->lid && (is_first_of_node || !new_.node(slot).is_switch())) {
      const auto lid_of = [](const Port& port) { return port.address->lid ? to_string(*port.address->lid) : "none"; };
      add(EventKind::lid, key, [&] {
        return fmt::format("{}: LID from {} to {}", distinct_label(new_.node(slot)), lid_of(was), lid_of(is));
      });
    }
  }

  /// An adapter whose own link went down or came up needs no second event.
  void find_lone_nodes(const Topology& having, const Topology& lacking, EventKind kind, std::string_view what) {
    for (Slot slot = 0; slot < having.size(); slot = having.slots_of(having.ports[slot].node).second) {
      const Node& node = having.node(slot);
      if (lacking.fabric.find(node.id) || node.is_inside_a_switch()) continue;
      const auto peer = peer_key(having, slot);
      const auto facing = peer ? lacking.find(*peer) : std::nullopt;
      if (!node.is_switch() && facing && !lacking.has_link(*facing)) continue;
      add(kind, having.key(slot), [&] { return fmt::format("{} {} {}", word(node.kind), distinct_label(node), what); });
    }
  }

  void compare_masters() {
    const auto masters_of = [](const Fabric& fabric) {
      std::vector<std::string> labels;
      for (const SubnetManager& master : fabric.masters()) labels.push_back(distinct_label(fabric.node(master.at)));
      return join(labels, " and ");
    };
    const std::string masters = masters_of(new_.fabric);
    if (masters == masters_of(old_.fabric)) return;
    add(EventKind::manager, std::nullopt, [&] {
      return masters.empty() ? "no master subnet manager answers" : "the master subnet manager is now " + masters;
    });
  }

  /// Of whole nodes: one port's lost MAD is no news.
  void compare_silence(const std::vector<std::optional<Slot>>& old_slots) {
    for (Slot first = 0, end = 0; first < new_.size(); first = end) {
      bool was_silent = true, is_silent = true, is_known = false;
      for (; end < new_.size() && new_.ports[end].node == new_.ports[first].node; ++end) {
        if (!old_slots[end] || !new_.has_link(end)) continue;
        is_known = true;
        was_silent &= before_.samples.missing(*old_slots[end]) == Cause::no_answer;
        is_silent &= after_.samples.missing(end) == Cause::no_answer;
      }
      if (!is_known || was_silent == is_silent) continue;
      add(is_silent ? EventKind::silent : EventKind::answering, new_.key(first),
          [&] { return distinct_label(new_.node(first)) + (is_silent ? " does not answer" : " answers again"); });
    }
  }

  const Sweep& before_;
  const Sweep& after_;
  const Topology& old_;
  const Topology& new_;
  std::vector<Event> events_;
  std::map<EventKind, std::size_t> counts_;
};

}  // namespace

std::vector<Event> find_events(const Sweep& before, const Sweep& after) { return EventFinder(before, after).find(); }

std::string describe_link(const Fabric& fabric, PortRef end) {
  const auto peer = fabric.port(end).peer;
  return peer ? fmt::format("{} - {}", fabric.label(end), fabric.label(*peer)) : fabric.label(end);
}

}  // namespace fabric_inspect::monitor
