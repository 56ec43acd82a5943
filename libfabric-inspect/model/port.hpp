#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/choices.hpp"
#include "base/interned.hpp"
#include "base/words.hpp"
#include "model/cause.hpp"
#include "model/counters.hpp"
#include "model/gauges.hpp"
#include "model/ids.hpp"
#include "model/link_rate.hpp"
#include "model/partition.hpp"

namespace fabric_inspect {

/// `init` is a link that is up and that no subnet manager has configured.
enum class PortState : std::uint8_t { down, init, armed, active };
constexpr auto words_of(PortState) { return words("down", "init", "armed", "active"); }

enum class PhysicalState : std::uint8_t { sleep, polling, disabled, training, link_up, error_recovery, phy_test };
constexpr auto words_of(PhysicalState) {
  return words("sleep", "polling", "disabled", "training", "link_up", "error_recovery", "phy_test");
}

/// From the numbers that PortInfo and sysfs share.
constexpr std::optional<PortState> port_state_from(std::uint64_t code) {
  if (code == 5) return PortState::active;  // ActiveDefer
  return code >= 1 && code <= 4 ? std::optional(static_cast<PortState>(code - 1)) : std::nullopt;
}
constexpr std::optional<PhysicalState> physical_state_from(std::uint64_t code) {
  return code >= 1 && code <= 7 ? std::optional(static_cast<PhysicalState>(code - 1)) : std::nullopt;
}

/// Bits of PortInfo's CapabilityMask.
namespace capability {
inline constexpr std::uint32_t kIsSm = 0x2;
inline constexpr std::uint32_t kSmDisabled = 0x400;
inline constexpr std::uint32_t kExtendedSpeeds = 0x4000;
inline constexpr std::uint32_t kHasMask2 = 0x8000;
}  // namespace capability

/// Bits of PortInfo's CapabilityMask2.
namespace capability2 {
inline constexpr std::uint16_t kPortInfoExtended = 0x2;
inline constexpr std::uint16_t kExtendedSpeeds2 = 0x800;
}  // namespace capability2

struct Capabilities {
  std::uint32_t mask = 0;
  std::uint16_t mask2 = 0;  // 0 where the device has none
  friend bool operator==(const Capabilities&, const Capabilities&) = default;
};

/// What belongs to an adapter's port, or to a whole switch: every port of a switch carries that of its port 0.
struct Address {
  std::optional<Guid> port_guid;
  std::optional<Lid> lid;  // empty until a subnet manager assigns one
  std::optional<std::uint8_t> lmc;
  std::optional<Lid> sm_lid;
  std::optional<Capabilities> capabilities;
  friend bool operator==(const Address&, const Address&) = default;
};

/// One end of a link. Width, speed and MTU are empty unless the link is up; empty choices are unknown.
struct LinkEnd {
  std::optional<PortState> state;
  std::optional<PhysicalState> physical_state;
  std::optional<Width> width;
  std::optional<Speed> speed;
  std::optional<std::uint16_t> mtu;  // bytes
  std::optional<std::uint16_t> mtu_supported;
  Choices<Width> widths_enabled;
  Choices<Width> widths_supported;
  Choices<Speed> speeds_enabled;
  Choices<Speed> speeds_supported;
  bool is_ethernet = false;    // only among a host's own ports
  WrittenRate written_rate{};  // only where its width or speed is unknown to us

  std::optional<std::uint8_t> data_lanes{};  // OperationalVLs, as a count; empty unless the link is up

  bool is_up() const { return physical_state == PhysicalState::link_up; }
  /// By either state, since some sources give only one.
  bool has_link() const { return is_up() || state > PortState::down; }
  std::optional<LinkRate> rate() const {
    return width && speed ? std::optional(LinkRate{*width, *speed}) : std::nullopt;
  }
  friend bool operator==(const LinkEnd&, const LinkEnd&) = default;
};

/// What a link between the two should train to.
inline std::optional<LinkRate> best_enabled(const LinkEnd& a, const LinkEnd& b) {
  return best_of(a.widths_enabled & b.widths_enabled, a.speeds_enabled & b.speeds_enabled);
}

/// What most sources give of few ports, or of none.
struct PortExtras {
  Reading<CounterReading> earlier_counters;       // from a file that holds two sweeps
  Reading<std::vector<PartitionKey>> partitions;  // of an end port, in table order, without the empty slots
  std::string label;                              // on the panel, as ibdiagnet writes it: "1/24/1"
};

/// A large fabric has a quarter of a million, so what few of them have, or many have alike, takes one pointer each.
struct Port {
  PortNumber number = 0;
  std::optional<PortRef> peer;
  Interned<Address> address;
  Interned<LinkEnd> link;
  Reading<CounterReading> counters;
  GaugeReadings gauges;
  Interned<PortExtras> extras;

  /// Whether something may be cabled here that was not seen.
  bool is_unexplored() const { return !peer && (link->is_up() || (!link->state && !link->physical_state)); }
};

}  // namespace fabric_inspect
