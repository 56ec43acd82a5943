// Modules that were replaced or moved, by their serial numbers.
#include <fmt/format.h>

#include <map>

#include "diff/diff_parts.hpp"

namespace fabric_inspect::diff {

namespace {

/// Ports go by identity.
struct Serials {
  explicit Serials(const MatchedSide& side) {
    for (NodeIndex node = 0; node < side.fabric.nodes.size(); ++node) {
      for (const Port& port : side.fabric.nodes[node].ports) {
        const Reading<Gauges>& module = port.gauges[ReadingKind::module];
        const std::optional<std::string_view> serial = module ? module->text(Gauge::module_serial) : std::nullopt;
        if (!serial) continue;
        const PortRef place = side.identify({node, port.number});
        at.emplace(place, *serial);
        places[*serial].push_back(place);
      }
    }
  }

  bool holds(PortRef place, std::string_view serial) const { return at.contains(place) && at.at(place) == serial; }

  std::map<PortRef, std::string_view> at;
  std::map<std::string_view, std::vector<PortRef>> places;  // both ends of a cable, and both ports of a twin module
};

/// Those of a serial's places that the other side does not have it in.
std::vector<PortRef> places_only_in(const Serials& one, const Serials& other, std::string_view serial) {
  std::vector<PortRef> places = one.places.contains(serial) ? one.places.at(serial) : std::vector<PortRef>{};
  std::erase_if(places, [&](PortRef place) { return other.holds(place, serial); });
  return places;
}

Spot spot_in(const MatchedSide& side, PortRef place) { return spot_of(side.fabric, *side.locate(place)); }

/// A port that was not read this time may hold the module still.
bool is_vacated(const MatchedSide& after, PortRef place) {
  const std::optional<PortRef> there = after.locate(place);
  const Port* port = there ? after.fabric.node(*there).find_port(there->port) : nullptr;
  return port == nullptr || port->gauges[ReadingKind::module] ||
         port->gauges[ReadingKind::module].missing() == Cause::no_module;
}

}  // namespace

void diff_modules(const NodeMatch& match, std::vector<Change>& changes) {
  // A splitter on twin modules has six ports. A serial that more have is a maker's placeholder.
  constexpr std::size_t most_ports = 8;
  const Serials before(match.before), after(match.after);
  for (const auto& [serial, places] : after.places) {
    if (places.size() > most_ports || (before.places.contains(serial) && before.places.at(serial).size() > most_ports))
      continue;
    std::vector<PortRef> arrived = places_only_in(after, before, serial), left = places_only_in(before, after, serial);
    std::erase_if(left, [&](PortRef place) { return !is_vacated(match.after, place); });
    if (left.empty()) std::erase_if(arrived, [&](PortRef place) { return !before.at.contains(place); });
    if (arrived.empty()) continue;

    const Spot here = spot_in(match.after, arrived.front());
    Change change{.subject = here};
    for (const PortRef other : std::span(arrived).subspan(1)) change.related.push_back(spot_in(match.after, other));
    const std::string old_serial(before.at.contains(arrived.front()) ? before.at.at(arrived.front()) : "");
    if (left.empty()) {
      change.kind = ChangeKind::module_replaced;
      change.before = old_serial;
      change.after = std::string(serial);
      change.summary = fmt::format("{}: serial {}, was {}", to_string(here), serial, old_serial);
    } else {
      const Spot there = spot_in(match.before, left.front());
      change.kind = ChangeKind::module_moved;
      change.before = there;
      change.after = here;
      change.summary = fmt::format("serial {} is in {}, was in {}{}", serial, to_string(here), to_string(there),
                                   old_serial.empty() ? "" : "; it took the place of " + old_serial);
    }
    changes.push_back(std::move(change));
  }
}

}  // namespace fabric_inspect::diff
