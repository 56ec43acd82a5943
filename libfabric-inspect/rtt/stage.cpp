#include "rtt/stage.hpp"

#include <fmt/format.h>

#include "rtt/socket.hpp"

namespace fabric_inspect::rtt {

namespace {

std::string with_ip_address(const std::string& host, const std::optional<SocketAddress>& address) {
  return address && to_string(address->ip) != host ? fmt::format("{} ({})", host, to_string(address->ip)) : host;
}

std::string with_verbs_address(const std::string& host, const verbs::AddressVector& route, const verbs::RouteEnd& end) {
  const std::string lid = route.link_layer == host::LinkLayer::infiniband ? fmt::format("LID {}, ", end.lid) : "";
  return fmt::format("{} {} ({}GID {})", host, to_string(end.port), lid, to_string(end.gid.bits));
}

}  // namespace

Stage::Stage(const Channel& channel, const std::string& near_host, std::string name)
    : near_host_(near_host),
      name_(std::move(name)),
      near_(with_ip_address(near_host, near_address(channel.socket()))),
      far_(with_ip_address(channel.peer(), channel.is_relayed() ? std::nullopt : far_address(channel.socket()))) {}

void Stage::use(const verbs::AddressVector& route, const std::string& far_host) {
  near_ = with_verbs_address(near_host_, route, route.near);
  far_ = with_verbs_address(far_host, route, route.far);
}

void Stage::rethrow(const Failure& failure) const {
  const std::string text = fmt::format("while {}, from {} to {}: {}", name_, near_, far_, failure.what());
  if (dynamic_cast<const PeersFailure*>(&failure) != nullptr) throw PeersFailure(failure.trouble, text);
  throw Failure(failure.trouble, text);
}

}  // namespace fabric_inspect::rtt
