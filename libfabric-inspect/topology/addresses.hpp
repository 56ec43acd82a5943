// LIDs and GIDs, as the error messages of NCCL, UCX and verbs programs have them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::topology {

/// "12", "0xc", "lid 12", "LID=12", "dlid=12".
std::optional<Lid> parse_lid(std::string_view name);

/// The port GUID in "fe80::2:c903:0:1001", in all eight groups, or in perftest's sixteen decimal bytes. A word such as
/// "dgid=" or "remoteGid" may stand before it.
std::optional<Guid> parse_gid(std::string_view name);

/// The IPv4 address in a RoCE GID, "::ffff:10.1.0.2", or in NCCL's "10.1.0.2<43210>".
std::optional<std::string> parse_roce_gid(std::string_view name);

/// Throws InputError for one, where a device of the fabric is wanted.
void refuse_roce_gid(std::string_view name);

/// Whether it is a LID, a GID, or a GUID in full.
bool is_address(std::string_view name);

class AddressBook {
 public:
  explicit AddressBook(const Fabric& fabric);

  /// The adapter that has an address. Throws InputError for that of a switch, and for a RoCE GID.
  std::optional<NodeIndex> find_adapter(std::string_view address) const;

 private:
  const Fabric& fabric_;
  std::map<Lid, NodeIndex> lids_;
  std::map<Guid, NodeIndex> guids_;
};

/// The same names, with its host in place of each address whose adapter names one. A host's name wins over a number.
std::vector<std::string> name_hosts(const Fabric& fabric, std::vector<std::string> hosts);

/// For each adapter that the list gives by an address, the address's place in the list.
std::multimap<NodeIndex, std::size_t> adapters_by_address(const Fabric& fabric, const std::vector<std::string>& hosts);

}  // namespace fabric_inspect::topology
