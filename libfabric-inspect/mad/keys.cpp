#include "mad/keys.hpp"

#include "mad/smp.hpp"

namespace fabric_inspect::mad {

std::optional<Key> KeyTable::find(std::optional<Guid> port_guid) const {
  const auto found = port_guid ? by_port.find(*port_guid) : by_port.end();
  return found == by_port.end() ? usual : found->second;
}

void KeyRing::use(std::shared_ptr<const Keys> keys) {
  keys_ = std::move(keys);
  if (!keys_) return;
  for (const auto& [end, neighbour] : keys_->neighbours) neighbours_.insert_or_assign(end, neighbour);
}

std::optional<Guid> KeyRing::port_at(std::span<const PortNumber> exits) const {
  std::optional<Guid> at = local_port_;
  for (const PortNumber exit : exits) {
    const auto next = at ? neighbours_.find({*at, exit}) : neighbours_.end();
    if (next == neighbours_.end()) return std::nullopt;
    at = next->second;
  }
  return at;
}

Key KeyRing::key_for(const Request& request) const {
  // The subnet administrator drops a request with a wrong key, and needs none for these.
  if (!keys_ || request.attribute.mgmt_class == Class::subnet_admin) return {};
  if (request.is_smp()) return keys_->management.find(port_at(request.route.exits())).value_or(Key{});
  const KeyTable& table = request.attribute.mgmt_class == Class::vendor ? keys_->vendor : keys_->performance;
  return table.find(request.addressee).value_or(Key{});
}

KeyStanding KeyRing::standing(const DirectedRoute& route) const {
  if (!keys_) return KeyStanding::none_given;
  return keys_->management.find(port_at(route.exits())) ? KeyStanding::listed : KeyStanding::not_listed;
}

void KeyRing::learn(const Request& request, Bytes answer) {
  const auto info = keys_ && request.attribute == kNodeInfo ? decode_node_info(answer) : std::nullopt;
  if (!info) return;
  const auto exits = request.route.exits();
  if (exits.empty()) {
    local_port_ = info->port_guid;
  } else if (const auto from = port_at(exits.first(exits.size() - 1))) {
    neighbours_[{*from, exits.back()}] = info->port_guid;
    neighbours_[{info->port_guid, info->entry_port}] = *from;
  }
}

}  // namespace fabric_inspect::mad
