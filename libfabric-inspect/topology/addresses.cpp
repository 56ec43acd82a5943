#include "topology/addresses.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "model/shared_lids.hpp"

namespace fabric_inspect::topology {

namespace {

using GidBytes = std::array<std::uint8_t, 16>;

/// What follows a label such as "dlid=" or "remoteGids ", or else all of it.
std::string_view after_label(std::string_view text, std::string_view label) {
  for (const std::string_view side : {"", "d", "s", "r", "local", "remote"}) {
    if (!text.starts_with(side) || !text.substr(side.size()).starts_with(label)) continue;
    text.remove_prefix(side.size() + label.size());
    if (text.starts_with('s')) text.remove_prefix(1);
    while (text.find_first_of(" -:=") == 0 && (!text.starts_with("::") || text.starts_with(":::")))
      text.remove_prefix(1);
    break;
  }
  return text;
}

std::optional<GidBytes> parse_gid_bytes(std::string_view name) {
  const std::string text = lower_case(trim(name));
  const std::string gid(after_label(text, "gid"));
  GidBytes bytes{};
  if (::inet_pton(AF_INET6, gid.c_str(), bytes.data()) == 1) return bytes;
  const std::vector<std::string_view> decimals = split(gid, ":");
  if (decimals.size() != bytes.size()) return std::nullopt;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = parse_number<std::uint8_t>(decimals[i]);
    if (!byte) return std::nullopt;
    bytes[i] = *byte;
  }
  return bytes;
}

std::uint64_t half_of(const GidBytes& bytes, std::size_t first) {
  return std::accumulate(&bytes[first], &bytes[first] + 8, std::uint64_t{0},
                         [](std::uint64_t sum, std::uint8_t byte) { return sum << 8 | byte; });
}

/// A short one could as well be a host, such as "c01".
std::optional<Guid> parse_whole_guid(std::string_view name) {
  constexpr std::size_t fewest_characters = 13;
  return name.size() >= fewest_characters ? parse_guid(name) : std::nullopt;
}

}  // namespace

std::optional<Lid> parse_lid(std::string_view name) {
  const std::string text = lower_case(name);
  return assigned_lid(parse_decimal_or_hex<std::uint16_t>(after_label(text, "lid")).value_or(0));
}

std::optional<Guid> parse_gid(std::string_view name) {
  const auto bytes = parse_gid_bytes(name);
  if (!bytes || half_of(*bytes, 0) == 0) return std::nullopt;
  return Guid{half_of(*bytes, 8)};
}

std::optional<std::string> parse_roce_gid(std::string_view name) {
  const bool has_port = name.ends_with('>');
  const auto bytes =
      parse_gid_bytes(has_port ? "::ffff:" + std::string(name.substr(0, name.find('<'))) : std::string(name));
  if (!bytes || half_of(*bytes, 0) != 0 || half_of(*bytes, 8) >> 32 != 0xffff) return std::nullopt;
  return fmt::format("{}.{}.{}.{}", (*bytes)[12], (*bytes)[13], (*bytes)[14], (*bytes)[15]);
}

void refuse_roce_gid(std::string_view name) {
  const auto ip = parse_roce_gid(name);
  if (!ip) return;
  throw InputError(
      fmt::format("'{}' is the IP address {}, which an InfiniBand fabric does not know", name, *ip),
      fmt::format("'getent hosts {}' names its host; 'ibdoctor launch' and 'ibrtt' take it as it is", *ip));
}

bool is_address(std::string_view name) {
  return parse_lid(name) || parse_gid(name) || parse_roce_gid(name) || parse_whole_guid(name);
}

AddressBook::AddressBook(const Fabric& fabric) : fabric_(fabric) {
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    guids_.emplace(node.id.guid, index);
    for (const Port& port : node.ports) {
      if (port.address->port_guid) guids_.emplace(*port.address->port_guid, index);
      for (const Lid lid : lids_of(port.address)) lids_.emplace(lid, index);
      if (node.is_switch()) break;
    }
  }
}

std::optional<NodeIndex> AddressBook::find_adapter(std::string_view address) const {
  refuse_roce_gid(address);
  const auto owner_in = [](const auto& owners, auto key) {
    const auto found = key ? owners.find(*key) : owners.end();
    return found == owners.end() ? std::nullopt : std::optional(found->second);
  };
  std::optional<NodeIndex> owner = owner_in(lids_, parse_lid(address));
  if (!parse_lid(address)) owner = owner_in(guids_, parse_gid(address) ? parse_gid(address) : parse_guid(address));
  if (!owner || fabric_.nodes[*owner].kind == NodeKind::adapter) return owner;
  const Node& node = fabric_.nodes[*owner];
  throw InputError(fmt::format("'{}' is the {} {}, which is no host", address, word(node.kind), node.label()));
}

std::multimap<NodeIndex, std::size_t> adapters_by_address(const Fabric& fabric, const std::vector<std::string>& hosts) {
  std::multimap<NodeIndex, std::size_t> adapters;
  if (std::ranges::none_of(hosts, is_address)) return adapters;
  jobs::HostIndex real_hosts;
  for (const Node& node : fabric.nodes) {
    if (node.host()) real_hosts.add(*node.host(), 0);
  }
  const AddressBook book(fabric);
  for (std::size_t place = 0; place < hosts.size(); ++place) {
    if (!is_address(hosts[place]) || real_hosts.contains(hosts[place])) continue;
    if (const auto adapter = book.find_adapter(hosts[place])) adapters.emplace(*adapter, place);
  }
  return adapters;
}

std::vector<std::string> name_hosts(const Fabric& fabric, std::vector<std::string> hosts) {
  for (const auto& [adapter, place] : adapters_by_address(fabric, hosts)) {
    if (const auto host = fabric.nodes[adapter].host()) hosts[place] = *host;
  }
  std::set<std::string> seen;
  std::erase_if(hosts, [&](const std::string& host) { return !seen.insert(host).second; });
  return hosts;
}

}  // namespace fabric_inspect::topology
