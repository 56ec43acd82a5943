#include "topology/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect::topology {
namespace {

/// A step of SplitMix64. GUIDs come in even strides, which a weaker hash would pass on to the shards.
std::uint64_t scrambled(std::uint64_t value) {
  value += 0x9E37'79B9'7F4A'7C15;
  value = (value ^ value >> 30) * 0xBF58'476D'1CE4'E5B9;
  value = (value ^ value >> 27) * 0x94D0'49BB'1331'11EB;
  return value ^ value >> 31;
}

/// The shard that draws the highest number wins, so that one more shard moves only what it takes.
/// Ports 1 and 2, 3 and 4 and so on stay together, since they may share a module.
bool wins(Shard shard, Guid guid, PortNumber port) {
  const std::uint64_t place = scrambled(scrambled(raw(guid)) + (port + 1U) / 2);
  const std::uint64_t own = scrambled(place + shard.number);
  for (unsigned other = 1; other <= shard.count; ++other) {
    if (scrambled(place + other) > own) return false;
  }
  return true;
}

PortRef first_plane(const Fabric& fabric, PortRef ref) {
  const std::optional<Guid> guid = fabric.port(ref).address->port_guid;
  const auto is_plane = [&](const Port& port) { return port.address->port_guid == guid; };
  return {ref.node, std::ranges::find_if(fabric.node(ref).ports, is_plane)->number};
}

}  // namespace

bool Shard::has_link(const Node& a, PortNumber at_a, const Node& b, PortNumber at_b) const {
  const auto rank = [](const Node& node, PortNumber port) { return std::tuple(!node.is_switch(), node.id.guid, port); };
  return rank(a, at_a) < rank(b, at_b) ? wins(*this, a.id.guid, at_a) : wins(*this, b.id.guid, at_b);
}

bool Shard::has_port(const Fabric& fabric, PortRef ref) const {
  if (is_whole()) return true;
  const Node& node = fabric.node(ref);
  const bool is_adapter_itself = ref.port == 0 && !node.is_switch() && !node.ports.empty();
  const Port* port = is_adapter_itself ? &node.ports.front() : node.find_port(ref.port);
  if (port == nullptr || !port->peer) return wins(*this, node.id.guid, port != nullptr ? port->number : ref.port);
  return has_link(node, port->number, fabric.node(*port->peer), port->peer->port);
}

bool Shard::has_device(const Fabric& fabric, PortRef ref) const {
  return has_port(fabric, fabric.node(ref).is_switch() ? PortRef{ref.node, 0} : first_plane(fabric, ref));
}

std::string to_string(Shard shard) { return fmt::format("{}/{}", shard.number, shard.count); }

Shard parse_shard(std::string_view text) {
  const std::string given = fmt::format("'{}'", fit_width(printable(text), 40));
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto number = parse_number<std::uint64_t>(trim(text.substr(0, slash)));
  const auto count = parse_number<std::uint64_t>(trim(text.substr(std::min(slash + 1, text.size()))));
  if (!number || !count) throw InputError(given + " is not a shard", "write 2/4 for the second of four");
  if (*count < 1 || *count > Shard::kMost)
    throw InputError(fmt::format("{} has {} shards", given, *count), fmt::format("there may be 1 to {}", Shard::kMost));
  if (*number < 1 || *number > *count)
    throw InputError("there is no shard " + given, fmt::format("they go from 1/{0} to {0}/{0}", *count));
  return {static_cast<unsigned>(*number), static_cast<unsigned>(*count)};
}

void keep_shard(Selection& selection, const Fabric& fabric, Shard shard) {
  if (shard.is_whole()) return;
  std::vector<PortRef> kept;
  std::vector<bool> has_link(fabric.nodes.size());
  const auto keep_link = [&](PortRef near) {
    for (const PortRef end : {near, *fabric.port(near).peer}) {
      kept.push_back(end);
      has_link[end.node] = true;
    }
  };
  for (const PortRef ref : selection.ports) {
    if (!fabric.port(ref).peer) {
      kept.push_back(ref);
    } else if (shard.has_port(fabric, ref)) {
      keep_link(ref);
    }
  }
  for (const PortRef ref : selection.ports) {
    const bool is_covered = fabric.node(ref).is_switch() && has_link[ref.node];
    if (!is_covered && fabric.port(ref).peer && shard.has_device(fabric, ref)) keep_link(ref);
  }
  std::ranges::sort(kept);
  std::erase_if(selection.ports, [&](PortRef ref) { return !std::ranges::binary_search(kept, ref); });
}

}  // namespace fabric_inspect::topology
