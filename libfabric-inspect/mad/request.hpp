#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "mad/queries.hpp"
#include "mad/routing_attributes.hpp"
#include "mad/wire.hpp"
#include "model/ids.hpp"

namespace fabric_inspect::mad {

/// A directed route: the port to leave each node by. The empty route leads to the local node.
class DirectedRoute {
 public:
  static constexpr std::size_t kMostHops = 63;

  /// One hop longer; nothing where it is full.
  std::optional<DirectedRoute> through(PortNumber exit) const {
    if (hops_ == kMostHops) return std::nullopt;
    DirectedRoute longer = *this;
    longer.exits_[longer.hops_++] = exit;
    return longer;
  }

  std::span<const PortNumber> exits() const { return {exits_.data(), hops_}; }
  friend bool operator==(const DirectedRoute&, const DirectedRoute&) = default;

 private:
  std::array<PortNumber, kMostHops> exits_{};
  std::uint8_t hops_ = 0;
};

/// Where a MAD of any class but the SMP's goes.
struct Destination {
  Lid lid{};
  std::uint8_t service_level = 0;
  std::uint32_t queue_pair = 1;
};

/// Below is all that the product asks. Absent on purpose are the usual ways to a register, which need a Set even to
/// read, and DiagnosticData, of which no request is known to be harmless.
struct Attribute {
  Class mgmt_class;
  std::uint16_t id;
  friend bool operator==(const Attribute&, const Attribute&) = default;
};

inline constexpr Attribute kNodeDescription{Class::directed_smp, 0x10};
inline constexpr Attribute kNodeInfo{Class::directed_smp, 0x11};
inline constexpr Attribute kSwitchInfo{Class::directed_smp, 0x12};
inline constexpr Attribute kPortInfo{Class::directed_smp, 0x15};
inline constexpr Attribute kPKeyTable{Class::directed_smp, 0x16};
inline constexpr Attribute kLaneTable{Class::directed_smp, 0x17};
inline constexpr Attribute kLinearForwardingTable{Class::directed_smp, 0x19};
inline constexpr Attribute kMulticastForwardingTable{Class::directed_smp, 0x1B};
inline constexpr Attribute kSmInfo{Class::directed_smp, 0x20};
inline constexpr Attribute kPortInfoExtended{Class::directed_smp, 0x33};
inline constexpr Attribute kPrivateTableInfo{Class::directed_smp, 0xFF10};
inline constexpr Attribute kMellanoxGeneralInfo{Class::directed_smp, 0xFF17};
inline constexpr Attribute kAdaptiveRoutingInfo{Class::directed_smp, 0xFF20};
inline constexpr Attribute kCableInfo{Class::directed_smp, 0xFF60};
inline constexpr Attribute kMellanoxPortInfo{Class::directed_smp, 0xFF90};
inline constexpr Attribute kPathRecord{Class::subnet_admin, 0x35};
inline constexpr Attribute kMemberRecord{Class::subnet_admin, 0x38};
inline constexpr Attribute kClassPortInfo{Class::performance, 0x01};
inline constexpr Attribute kPortSamplesControl{Class::performance, 0x10};
inline constexpr Attribute kPortCounters{Class::performance, 0x12};
inline constexpr Attribute kPortRcvErrorDetails{Class::performance, 0x15};
inline constexpr Attribute kPortCountersExtended{Class::performance, 0x1D};
inline constexpr Attribute kPortExtendedSpeedsCounters{Class::performance, 0x1F};
inline constexpr Attribute kGeneralInfo{Class::vendor, 0x17};
inline constexpr Attribute kRegisterGet{Class::vendor, 0x51};

/// An M_Key, or the key of another class.
enum class Key : std::uint64_t {};

/// A Get. It has no method, and no payload but a typed query, so it cannot change a device.
struct Request {
  Attribute attribute;
  std::uint32_t modifier = 0;
  DirectedRoute route;            // of an SMP
  Destination destination;        // of the other classes
  PortNumber port_select = 0;     // of the performance class
  std::optional<Guid> addressee;  // the port GUID at the destination, which decides the key
  Key key{};                      // the scheduler fills it in
  std::variant<std::monostate, RegisterQuery, MemoryRange, LevelQuery> query;

  bool is_smp() const { return attribute.mgmt_class == Class::directed_smp; }
};

Request register_request(RegisterQuery query, Lid lid, std::optional<Guid> addressee);
Request cable_info_request(MemoryRange range, const DirectedRoute& route, PortNumber port);

Request level_request(LevelQuery query, Lid manager);

Mad encode(const Request& request, std::uint32_t transaction);

/// The subnet administrator sends no more than its record, and none with an error.
std::size_t shortest_answer(const Request& request, const Mad& answer);

/// Whether a MAD with the request's transaction id is really its answer.
bool is_answer_to(const Request& request, const Mad& mad);

/// Without the direction bit.
std::uint16_t status_of(const Mad& answer);

/// Zeroes every management key and Q_Key that an answer can carry, so that nothing later can show or store them.
void clear_keys(Mad& answer);

}  // namespace fabric_inspect::mad
