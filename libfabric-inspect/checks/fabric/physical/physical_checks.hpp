// The rows of fabric_checks() that judge error rates, modules and sensors.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

Faults check_bit_errors(const CheckContext& context);
Faults check_link_margin(const CheckContext& context);
Faults check_module_limits(const CheckContext& context);
Faults check_module_firmware(const CheckContext& context);
Faults check_chip_hot(const CheckContext& context);
Faults check_fan_failed(const CheckContext& context);
Faults check_supply_failed(const CheckContext& context);

/// Why a check that needs one of these gauges, all of one reading, cannot run.
std::optional<Skipped> unless_any_is_read(const CheckContext& context, std::span<const Gauge> gauges);

template <Gauge... Needed>
std::optional<Skipped> unless_read(const CheckContext& context) {
  return unless_any_is_read(context, std::array{Needed...});
}

/// The links that have not counted long enough to be called sound.
std::vector<std::string> describe_unproven_links(const CheckContext& context);

/// To a fault that blames a cable, adds what its modules and its firmware say. Where that shows which part is at fault,
/// the remedy names it.
void add_physical_evidence(const CheckContext& context, Fault& fault);

}  // namespace fabric_inspect::checks
