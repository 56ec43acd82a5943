#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fabric_inspect {

enum class Guid : std::uint64_t {};
enum class Lid : std::uint16_t {};
using PortNumber = std::uint8_t;

/// A node's place in one Fabric's `nodes`. It means nothing in another Fabric: use NodeId there.
using NodeIndex = std::uint32_t;

/// A node is its GUID. Nodes that wrongly share one are told apart by `instance`.
struct NodeId {
  Guid guid{};
  std::uint32_t instance = 0;
  friend auto operator<=>(const NodeId&, const NodeId&) = default;
};

struct NodeIdHash {
  std::size_t operator()(NodeId id) const noexcept { return static_cast<std::size_t>(id.guid) * 31 + id.instance; }
};

/// A port of one Fabric.
struct PortRef {
  NodeIndex node = 0;
  PortNumber port = 0;
  friend auto operator<=>(const PortRef&, const PortRef&) = default;
};

/// A port, in a way that holds from one Fabric to the next.
struct PortKey {
  NodeId node;
  PortNumber port = 0;

  friend auto operator<=>(const PortKey&, const PortKey&) = default;
};

/// A LID as a device reports it: 0 and 65535 mean unassigned, and multicast LIDs belong to no port.
constexpr std::optional<Lid> assigned_lid(std::uint64_t raw) {
  return raw >= 0x0001 && raw <= 0xBFFF ? std::optional(static_cast<Lid>(raw)) : std::nullopt;
}

constexpr std::uint64_t raw(Guid guid) { return static_cast<std::uint64_t>(guid); }
constexpr std::uint16_t raw(Lid lid) { return static_cast<std::uint16_t>(lid); }

/// "0x" and 16 lower-case digits.
std::string to_string(Guid guid);
/// Decimal.
std::string to_string(Lid lid);
/// The GUID, with "#1" after it for a second instance.
std::string to_string(NodeId id);

/// Up to 16 hexadecimal digits, with or without "0x", or in sysfs's groups: "0002:c903:0000:1000".
std::optional<Guid> parse_guid(std::string_view text);

}  // namespace fabric_inspect
