#include "verbs/address_vector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/text.hpp"
#include "model/fabric.hpp"
#include "model/partition.hpp"
#include "verbs/failure.hpp"

namespace fabric_inspect::verbs {
namespace {

struct Candidate {
  const DevicePort* port;
  const Gid* gid;
};

std::vector<Candidate> candidates_of(const Side& side) {
  std::vector<Candidate> candidates;
  for (const DevicePort& port : side.ports) {
    for (const Gid& gid : port.gids) candidates.push_back({&port, &gid});
  }
  return candidates;
}

bool can_talk(const Candidate& a, const Candidate& b) {
  if (a.port->link_layer != b.port->link_layer || a.gid->type != b.gid->type) return false;
  if (a.port->link_layer == host::LinkLayer::infiniband) return a.gid->bits.prefix == b.gid->bits.prefix;
  return a.gid->bits.is_ipv4() == b.gid->bits.is_ipv4() && a.gid->bits.is_link_local() == b.gid->bits.is_link_local();
}

int common_prefix_bits(GidBits a, GidBits b) {
  if (a.prefix != b.prefix) return std::countl_zero(a.prefix ^ b.prefix);
  return 64 + std::countl_zero(a.interface_id ^ b.interface_id);
}

std::optional<double> slower_rate(const DevicePort& a, const DevicePort& b) {
  return std::min(a.bytes_per_second, b.bytes_per_second);  // unknown where either is
}

/// Greater is better, and what comes first weighs most.
auto merit(const Candidate& a, const Candidate& b, const Side& near, const Side& far) {
  const bool is_infiniband = a.port->link_layer == host::LinkLayer::infiniband;
  const int likeness = is_infiniband ? 0 : common_prefix_bits(a.gid->bits, b.gid->bits);
  // That TCP reaches the far address from another interface says nothing of this one, unless the two are neighbours.
  const bool are_neighbours = likeness >= (a.gid->bits.is_ipv4() ? 96 + 24 : 64);
  const bool is_near_end = near.control_address.value_or(a.gid->bits) == a.gid->bits;
  const int known_to_work = b.gid->bits == far.control_address ? 2 * int{is_near_end} + int{are_neighbours} : 0;
  return std::tuple(is_infiniband, a.gid->type, known_to_work, !a.gid->bits.is_link_local(), a.gid->bits.is_ipv4(),
                    slower_rate(*a.port, *b.port), a.port->name == b.port->name, likeness);
}

/// What a side has, each kind once.
std::string kinds_of(const Side& side, auto describe) {
  std::vector<std::string> kinds;
  for (const Candidate& candidate : candidates_of(side)) {
    std::string kind = describe(candidate);
    if (std::ranges::find(kinds, kind) == kinds.end()) kinds.push_back(std::move(kind));
  }
  return fmt::format("{} has {}", side.host, kinds.empty() ? "no GID" : join(kinds, " and "));
}

[[noreturn]] void explain_mismatch(const Side& near, const Side& far) {
  const auto fail = [&](std::string_view cause, auto describe, const char* remedy) {
    return Failure(Trouble::mismatch,
                   fmt::format("{}: {}, and {}", cause, kinds_of(near, describe), kinds_of(far, describe)), remedy);
  };
  const auto both_have = [&](host::LinkLayer layer) {
    const auto is_of_layer = [&](const DevicePort& port) { return port.link_layer == layer; };
    return std::ranges::any_of(near.ports, is_of_layer) && std::ranges::any_of(far.ports, is_of_layer);
  };
  if (both_have(host::LinkLayer::infiniband)) {
    throw fail(
        "the ports are on different subnets",
        [](const Candidate& each) { return fmt::format("prefix {:#018x}", each.gid->bits.prefix); },
        "choose ports of one subnet with -C and --peer-ca");
  }
  if (both_have(host::LinkLayer::ethernet)) {
    throw fail(
        "no common GID type",
        [](const Candidate& each) {
          const GidBits bits = each.gid->bits;
          return fmt::format("{} {}", word(each.gid->type),
                             bits.is_ipv4() ? "IPv4" : (bits.is_link_local() ? "link-local IPv6" : "IPv6"));
        },
        "give both interfaces an address of one family, or choose others with --gid-index and --peer-gid-index");
  }
  throw fail(
      "InfiniBand cannot talk to Ethernet",
      [](const Candidate& each) {
        return fmt::format("{} on {}", word(each.port->link_layer), to_string(each.port->name));
      },
      "choose ports of one kind with -C and --peer-ca");
}

/// A table can hold a partition twice, and full membership is the better.
std::optional<std::uint16_t> pkey_index_of(const DevicePort& port, std::uint16_t pkey) {
  for (const int wanted : {pkey | kFullMember, pkey & ~kFullMember}) {
    const auto found = std::ranges::find(port.pkeys, wanted);
    if (found != port.pkeys.end()) return static_cast<std::uint16_t>(found - port.pkeys.begin());
  }
  return std::nullopt;
}

void choose_partition(const DevicePort& near, const DevicePort& far, std::optional<std::uint16_t> wish,
                      AddressVector& route) {
  for (const std::uint16_t pkey : wish ? std::vector{*wish} : near.pkeys) {
    const auto here = pkey_index_of(near, pkey);
    const auto there = pkey_index_of(far, pkey);
    if ((pkey & ~kFullMember) == 0 || !here || !there) continue;
    if (((near.pkeys[*here] | far.pkeys[*there]) & kFullMember) == 0) continue;
    route.near.pkey_index = *here;
    route.far.pkey_index = *there;
    route.pkey = near.pkeys[*here];
    return;
  }
  const auto table_of = [](const DevicePort& port) {
    std::string text;
    for (const std::uint16_t pkey : port.pkeys) text += (pkey & ~kFullMember) != 0 ? fmt::format(" {:#06x}", pkey) : "";
    return text.empty() ? " none" : text;
  };
  throw Failure(Trouble::mismatch,
                fmt::format("the ports cannot talk in {}: {} has{}, and the peer's {} has{}",
                            wish ? fmt::format("partition {:#06x}", *wish) : "any partition", to_string(near.name),
                            table_of(near), to_string(far.name), table_of(far)),
                "both must be members, and one a full member (0x8000 set)");
}

/// There are fewer than eight tries, and the specification lets an adapter wait four times as long as it is told.
std::uint8_t ack_timeout_within(Duration timeout) {
  const auto units = static_cast<std::uint64_t>(timeout.count() / (8 * 4 * 4096));
  return static_cast<std::uint8_t>(std::clamp(static_cast<int>(std::bit_width(units)) - 1, 8, 20));
}

AddressVector route_between(const Candidate& a, const Candidate& b, const RouteWish& wish) {
  const DevicePort& near = *a.port;
  const DevicePort& far = *b.port;
  const unsigned largest_mtu = std::min(near.mtu, far.mtu);
  if (wish.mtu > largest_mtu) {
    throw Failure(Trouble::mismatch,
                  fmt::format("an MTU of {} is too large: {} has {}, and the peer's {} has {}", *wish.mtu,
                              to_string(near.name), near.mtu, to_string(far.name), far.mtu),
                  "lower --mtu, or leave it out");
  }
  AddressVector route{
      .near = {near.name, near.lid, *a.gid},
      .far = {far.name, far.lid, *b.gid},
      .link_layer = near.link_layer,
      .is_global = near.link_layer != host::LinkLayer::infiniband || near.needs_global_route ||
                   far.needs_global_route || wish.near.gid_index || wish.far.gid_index || wish.traffic_class,
      .mtu = wish.mtu.value_or(largest_mtu),
      .service_level = wish.service_level,
      .traffic_class = wish.traffic_class,
      .reads_in_flight = std::min({near.reads_issued, near.reads_served, far.reads_issued, far.reads_served}),
      .largest_message = std::min(near.largest_message, far.largest_message),
      .bytes_per_second = slower_rate(near, far)};
  choose_partition(near, far, wish.pkey, route);
  return route;
}

}  // namespace

AddressVector choose_route(Side near, Side far, const RouteWish& wish, Duration timeout) {
  near.ports = usable_ports(std::move(near.ports), wish.near, near.host);
  far.ports = usable_ports(std::move(far.ports), wish.far, far.host);
  const std::vector<Candidate> far_candidates = candidates_of(far);
  std::optional<std::pair<Candidate, Candidate>> best;
  for (const Candidate& a : candidates_of(near)) {
    for (const Candidate& b : far_candidates) {
      if (!can_talk(a, b)) continue;
      if (!best || merit(a, b, near, far) > merit(best->first, best->second, near, far)) best = {a, b};
    }
  }
  if (!best) explain_mismatch(near, far);
  AddressVector route = route_between(best->first, best->second, wish);
  route.ack_timeout = ack_timeout_within(timeout);
  return route;
}

AddressVector reversed(AddressVector route) {
  std::swap(route.near, route.far);
  return route;
}

bool starts_at_one_of(const AddressVector& route, const std::vector<DevicePort>& ports) {
  const auto port = std::ranges::find(ports, route.near.port, &DevicePort::name);
  return port != ports.end() && std::ranges::find(port->gids, route.near.gid) != port->gids.end() &&
         route.link_layer == port->link_layer && route.near.pkey_index < port->pkeys.size() && is_mtu(route.mtu) &&
         route.mtu <= port->mtu && route.service_level <= 15 && route.reads_in_flight <= port->reads_served &&
         route.ack_timeout >= 1 && route.ack_timeout <= 31;  // 0 would mean for ever
}

bool is_mtu(unsigned bytes) { return bytes >= 256 && bytes <= 4096 && std::has_single_bit(bytes); }

}  // namespace fabric_inspect::verbs
