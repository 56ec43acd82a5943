#include "topology/last_peers.hpp"

namespace fabric_inspect::topology {

namespace {

/// Copies single ports of other fabrics into one.
class PortCopier {
 public:
  explicit PortCopier(Fabric& into) : into_(into) {}

  PortRef copy(const Fabric& from, PortRef end) {
    const Node& node = from.node(end);
    const auto [known, is_new] = indices_.try_emplace(node.id, static_cast<NodeIndex>(into_.nodes.size()));
    if (is_new) {
      into_.nodes.push_back({.id = node.id,
                             .kind = node.kind,
                             .system_guid = node.system_guid,
                             .vendor_id = node.vendor_id,
                             .device_id = node.device_id,
                             .port_count = node.port_count,
                             .description = node.description,
                             .mapped_name = node.mapped_name});
    }
    into_.nodes[known->second].ensure_port(end.port).address = from.port(end).address;
    return {known->second, end.port};
  }

 private:
  Fabric& into_;
  std::map<NodeId, NodeIndex> indices_;
};

}  // namespace

LastPeers LastPeers::after(const Fabric& before, const Fabric& now, WallTime time) const {
  constexpr std::chrono::weeks longest_absence(1);
  LastPeers next;
  PortCopier copier(next.lost_);
  for (const Fabric* fabric : {&before, &lost_}) {
    for (const Link link : fabric->links()) {
      const std::optional<PortRef> a = now.find_port(fabric->key(link.a), link.a.node);
      if (a && now.port(*a).peer) continue;
      const std::optional<PortRef> b = now.find_port(fabric->key(link.b), link.b.node);
      if (b && now.port(*b).peer) continue;
      if (!a && !b) {
        const auto known = out_of_sight_since_.find(fabric->key(link.a));
        const WallTime since = known == out_of_sight_since_.end() ? time : known->second;
        if (time - since > longest_absence) continue;
        next.out_of_sight_since_.emplace(fabric->key(link.a), since);
      }
      const PortRef first = copier.copy(*fabric, link.a);
      next.lost_.connect(first, copier.copy(*fabric, link.b));
    }
  }
  sort_fabric(next.lost_);
  return next;
}

std::optional<PortRef> LastPeers::of(PortKey port) const {
  const std::optional<PortRef> end = lost_.find_port(port);
  return end ? lost_.port(*end).peer : std::nullopt;
}

}  // namespace fabric_inspect::topology
