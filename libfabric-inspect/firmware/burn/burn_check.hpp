// Whether a fabric has become what a plan meant it to be.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "firmware/burn/burn_plan.hpp"

namespace fabric_inspect::firmware {

enum class ShortfallKind : std::uint8_t {
  device_missing,
  old_version,
  other_version,
  other_psid,
  link_down,
  link_moved,
  link_inactive,
  link_degraded,
  version_unknown,
  link_unknown,
  link_unplanned,
};
constexpr auto words_of(ShortfallKind) {
  return words("device_missing", "old_version", "other_version", "other_psid", "link_down", "link_moved",
               "link_inactive", "link_degraded", "version_unknown", "link_unknown", "link_unplanned");
}

struct Shortfall {
  ShortfallKind kind = ShortfallKind::device_missing;
  NodeId node;
  std::optional<PortNumber> port;
  std::optional<std::string> expected;
  std::optional<std::string> found;
  std::string summary;

  /// Whether it is only something that could not be seen.
  bool is_unknown() const { return kind == ShortfallKind::version_unknown || kind == ShortfallKind::link_unknown; }
};

struct BurnCheck {
  std::size_t devices = 0;  // that were checked
  std::size_t links = 0;
  std::vector<Shortfall> shortfalls;
  bool is_before_wave = false;
};

/// The devices that a check covers: all that the plan burns, or those of one wave, counted from 1. In order. Throws
/// InputError where there is no such wave.
std::vector<NodeId> devices_to_check(const BurnPlan& plan, std::optional<std::size_t> wave);

/// For a wave, only the links of its switches count. A link that has become faster is no shortfall.
BurnCheck check_burns(const BurnPlan& plan, std::optional<std::size_t> wave, const Fabric& fabric);

/// Whether a wave would cut off only the hosts that it drains: the wave before has passed, every link between switches
/// is there, as are those of the hosts that it keeps up, and nothing new depends on its switches. Those of them that
/// are away or done may lack links, so that a wave can be taken up again. It needs the firmware of this wave and of the
/// one before.
BurnCheck check_before_wave(const BurnPlan& plan, std::size_t wave, const Fabric& fabric);

}  // namespace fabric_inspect::firmware
