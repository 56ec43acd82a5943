#include "common/host_addresses.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/addresses.hpp"

namespace fabric_inspect::cli {

std::vector<std::string> hosts_behind(std::vector<std::string> names, const source::SourceOptions& fabric) {
  std::optional<Fabric> seen;
  for (std::string& name : names) {
    name = topology::parse_roce_gid(name).value_or(name);
    // Any other GID reads as an IPv6 address, and may be meant as one.
    const bool is_gid = topology::parse_gid(name) && contains_ignoring_case(name, "fe80:");
    if (!is_gid && !topology::parse_lid(name)) continue;
    try {
      if (!seen) seen = source::Source(fabric).read();
    } catch (const AccessError& error) {
      throw InputError(
          fmt::format("only the fabric can tell whose {} '{}' is, and {}", is_gid ? "GID" : "LID", name, error.what()),
          fmt::format("or name the host, which 'ibwalk show {}' finds, also in a snapshot", name));
    }
    const std::optional<NodeIndex> owner = topology::AddressBook(*seen).find_adapter(name);
    if (!owner) throw InputError(fmt::format("no port on the fabric has the {} '{}'", is_gid ? "GID" : "LID", name));
    const Node& adapter = seen->nodes[*owner];
    if (!adapter.host())
      throw InputError(fmt::format("'{}' is the adapter {}, which names no host", name, to_string(adapter.id)));
    name = *adapter.host();
  }
  return names;
}

}  // namespace fabric_inspect::cli
