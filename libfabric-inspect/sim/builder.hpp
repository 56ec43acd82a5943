#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/fabric.hpp"

namespace fabric_inspect::sim {

/// A kind of board.
struct Product {
  NodeKind kind;
  std::uint16_t device_id;
  PortNumber ports;
  Speed speed;  // its best
  std::string_view psid;
  FirmwareVersion firmware;
};

inline constexpr Product kConnectX3{NodeKind::adapter, 0x1003, 2, Speed::fdr10, "MT_1090110018", {2, 42, 5000}};
inline constexpr Product kConnectX6{NodeKind::adapter, 0x101B, 1, Speed::hdr, "MT_0000000223", {20, 39, 1002}};
inline constexpr Product kConnectX7{NodeKind::adapter, 0x1021, 1, Speed::ndr, "MT_0000000838", {28, 39, 1002}};
inline constexpr Product kConnectX8{NodeKind::adapter, 0x1023, 4, Speed::xdr, "MT_0000001167", {40, 45, 1020}};
inline constexpr Product kSwitchX{NodeKind::switch_, 0xC738, 36, Speed::fdr10, "MT_1010210021", {9, 2, 8000}};
inline constexpr Product kQuantum{NodeKind::switch_, 0xD2F0, 40, Speed::hdr, "MT_0000000063", {27, 2012, 1010}};
inline constexpr Product kQuantum2{NodeKind::switch_, 0xD2F2, 65, Speed::ndr, "MT_0000000579", {31, 2012, 1068}};
inline constexpr Product kQuantum3{NodeKind::switch_, 0xD2F4, 149, Speed::xdr, "MT_0000001171", {35, 2014, 3030}};

/// Assembles the truth of a simulated subnet, complete enough that a walk of it gives the same Fabric back.
/// The Nth node has index N - 1, and GUIDs and LIDs rise with the index.
class Builder {
 public:
  Builder() = default;
  /// For a second subnet, whose GUIDs must differ.
  explicit Builder(Guid base) : base_(base) {}

  NodeIndex add(const Product& product, std::string description);

  /// Inside a switch, on its last port.
  void add_aggregation_node(NodeIndex inside);

  /// At the best rate that both ends have, unless one is given.
  Link cable(PortRef a, PortRef b, std::optional<LinkRate> rate = std::nullopt);
  /// Between the first free port of each.
  Link cable(NodeIndex a, NodeIndex b, std::optional<LinkRate> rate = std::nullopt);

  /// Makes an adapter's cabled ports the planes of one port, with one GUID and one LID.
  void join_planes(NodeIndex adapter);

  void add_manager(PortRef at, ManagerState state, std::uint8_t priority);

  /// Without a master subnet manager there are no LIDs, and links stay in `init`.
  Fabric finish(PortRef origin);

  Fabric fabric{.source = Provenance::demo, .managers = std::vector<SubnetManager>{}};

 private:
  Port& ensure_port(PortRef ref);

  Guid base_{0x0002'C903'0000'0000};
  std::vector<Product> products_;  // by node
};

/// Hands out LIDs from `first` on, in the order of the nodes, and activates every link, as a new master does.
void configure_subnet(Fabric& fabric, Lid first = Lid{1});

}  // namespace fabric_inspect::sim
