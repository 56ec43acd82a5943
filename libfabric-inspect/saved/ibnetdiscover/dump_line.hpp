// What one line of an ibnetdiscover dump says, whatever the lines around it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/node.hpp"

namespace fabric_inspect::saved {

/// A node, or one of its ports. A line seldom gives every member.
struct DumpEnd {
  NodeKind kind = NodeKind::adapter;
  NodeId id;
  PortNumber port = 0;
  Address address;
  std::optional<std::string_view> description;
  std::string_view label;         // ibdiagnet's
  bool is_label_or_guid = false;  // "(65)", which is given as both
};

struct DumpLine {
  enum class Type : std::uint8_t {
    other,        // a banner, a prompt, a warning, a comment
    unreadable,   // tries to be a record
    title,        // # Topology file: ...
    origin,       // # Initiated from node GUID port GUID
    gap,          // # Not seen beyond "S-GUID"[1]: CAUSE DETAIL, in our own dumps
    vendor_id,    // vendid=VALUE
    device_id,    // devid=VALUE
    system_guid,  // sysimgguid=VALUE
    node_guid,    // switchguid=VALUE(PORT_GUID)
    node,         // Switch PORTS "S-GUID" # "DESCRIPTION" enhanced port 0 lid 1 lmc 0
    port,         // [1] "H-GUID"[1](PORT_GUID) # "DESCRIPTION" lid 2 4xHDR
    listed_port,  // SW 1 1 0xGUID 4x HDR - CA 2 1 0xGUID ( 'DESCRIPTION' - 'DESCRIPTION' )
  };

  Type type = Type::other;
  bool stops_early = false;        // as old versions' lines do, and those that were wrapped or cut
  bool has_damaged_field = false;  // such as an empty LID; the rest of the line holds
  std::uint64_t value = 0;         // of an attribute; a node's number of ports
  DumpEnd here;
  Cause cause{};  // of a gap, whose detail is `here.description`
  std::optional<DumpEnd> peer;
  std::optional<Width> width;
  std::optional<Speed> speed;
  WrittenRate written_rate{};
  std::optional<bool> enhanced;  // of a switch's port 0

  bool is_whole() const {
    return type != Type::other && type != Type::unreadable && !stops_early && !has_damaged_field;
  }
};

/// The result points into the text. A mail's ">", a log's time or pdsh's host name may come first.
DumpLine parse_dump_line(std::string_view text);

}  // namespace fabric_inspect::saved
