#include "checks/fabric/fabric_checks.hpp"

#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/physical/physical_checks.hpp"
#include "checks/fabric/routing/routing_checks.hpp"

namespace fabric_inspect::checks {

namespace {

using enum FabricCheck::Rises;

// clang-format off
constexpr auto kChecks = std::to_array<FabricCheck>({
    {.check = Check::subnet_manager, .finds = "no master, several masters, or a manager that hangs",
     .run = check_subnet_manager, .lack = unless_managers_are_known},
    {.check = Check::duplicate_guid, .finds = "nodes or ports that share a GUID", .run = check_duplicate_guid},
    {.check = Check::duplicate_lid, .finds = "ports that share a LID", .run = check_duplicate_lid},
    {.check = Check::node_silent, .finds = "a link that is up, to a node that does not answer",
     .run = check_node_silent, .blames_cables = true},
    {.check = Check::link_degraded, .finds = "a link slower than it is enabled for, or than comparable links",
     .run = check_link_degraded, .lack = unless_rates_are_known, .blames_cables = true},
    {.check = Check::link_flapping, .finds = "a link that goes down or retrains",
     .run = check_link_flapping, .needs = {ReadingKind::counters}, .rises = also_judges,
     .blames_cables = true},
    {.check = Check::link_errors, .finds = "error counters that rise, or stand far above others'",
     .run = check_link_errors, .needs = {ReadingKind::counters}, .uses = {ReadingKind::fec}, .rises = also_judges,
     .blames_cables = true},
    {.check = Check::link_down, .finds = "a switch port that has lost its link, or is training",
     .run = check_link_down, .uses = {ReadingKind::counters}, .lack = unless_port_states_are_known, .blames_cables = true},
    {.check = Check::port_not_active, .finds = "a port that is up but was never configured",
     .run = check_port_not_active, .blames_cables = true},
    {.check = Check::host_missing, .finds = "a host, or one of its adapters, not on the fabric",
     .run = check_host_missing, .blames_cables = true},
    {.check = Check::route_broken, .finds = "dead ends and loops in the forwarding tables",
     .run = check_route_broken, .needs = {ReadingKind::routes}, .blames_cables = true},
    {.check = Check::partition_mismatch, .finds = "hosts with no partition in which they can talk",
     .run = check_partition_mismatch, .needs = {ReadingKind::partitions}},
    {.check = Check::congestion, .finds = "the port at the root of congestion",
     .run = check_congestion, .needs = {ReadingKind::counters}, .rises = needs, .blames_cables = true,
     .limit = roots_between_switches_left_out},
    {.check = Check::rail_miswired, .finds = "an adapter cabled to the leaf of another rail",
     .run = check_rail_miswired},
    {.check = Check::uplinks_uneven, .finds = "a switch with fewer uplinks than comparable switches",
     .run = check_uplinks_uneven, .lack = unless_cables_can_be_compared, .blames_cables = true},
    {.check = Check::firmware_mixed, .finds = "different versions under one PSID",
     .run = check_firmware_mixed, .needs = {ReadingKind::firmware}},
    {.check = Check::duplicate_description, .finds = "nodes that share a name, or have none",
     .run = check_duplicate_description},
    {.check = Check::route_shared, .finds = "a link with far more of a job's routes than its peers",
     .run = check_route_shared, .needs = {ReadingKind::routes}, .lack = unless_hosts_are_chosen},
    {.check = Check::plan_mismatch, .finds = "a cable that is missing, misplaced or slow against --plan",
     .run = check_plan_mismatch, .lack = unless_there_is_a_plan, .blames_cables = true},
    {.check = Check::bit_errors, .finds = "a BER above the limit for the link's speed, FEC and medium",
     .run = check_bit_errors, .needs = {ReadingKind::physical}, .uses = {ReadingKind::module},
     .lack = unless_read<Gauge::raw_ber, Gauge::effective_ber, Gauge::symbol_ber>, .blames_cables = true},
    {.check = Check::link_margin, .finds = "a long FEC histogram, one bad lane, or a BER that climbs",
     .run = check_link_margin, .needs = {ReadingKind::physical}, .uses = {ReadingKind::module},
     .lack = unless_read<Gauge::raw_ber, Gauge::fec_histogram>, .blames_cables = true},
    {.check = Check::module_limits, .finds = "a module outside its own limits of heat, voltage or light",
     .run = check_module_limits, .needs = {ReadingKind::module},
     .lack = unless_read<Gauge::temperature_high_alarm, Gauge::temperature_high_warning, Gauge::voltage_high_alarm,
                         Gauge::rx_power_low_alarm, Gauge::rx_power_low_warning, Gauge::tx_power_low_alarm>,
     .blames_cables = true},
    {.check = Check::module_firmware, .finds = "different firmware under one module part number",
     .run = check_module_firmware, .needs = {ReadingKind::module}, .lack = unless_read<Gauge::module_firmware>},
    {.check = Check::chip_hot, .finds = "a switch or an adapter whose chip is hot",
     .run = check_chip_hot, .needs = {ReadingKind::sensors}, .lack = unless_read<Gauge::chip_temperature>},
    {.check = Check::fan_failed, .finds = "a fan that has stopped, or is outside its limits",
     .run = check_fan_failed, .needs = {ReadingKind::sensors}, .lack = unless_read<Gauge::fans_status, Gauge::fan_rpm>},
    {.check = Check::supply_failed, .finds = "a power supply that reports an error",
     .run = check_supply_failed, .needs = {ReadingKind::sensors},
     .lack = unless_read<Gauge::supply_status, Gauge::supply_output>},
    {.check = Check::credit_loop, .finds = "routes that can deadlock under load",
     .run = check_credit_loop, .needs = {ReadingKind::routes},
     .uses = {ReadingKind::multicast, ReadingKind::adaptive_routing, ReadingKind::lane_tables},
     .lack = unless_tables_are_in_use, .limit = routes_or_groups_left_out},
    {.check = Check::multicast_broken, .finds = "a multicast tree that is split, or has a cycle",
     .run = check_multicast_broken, .needs = {ReadingKind::multicast}, .lack = unless_all_groups_count,
     .limit = groups_left_out},
    {.check = Check::route_balance, .finds = "ports with far more destinations than others, and detours",
     .run = check_route_balance, .needs = {ReadingKind::routes}, .uses = {ReadingKind::adaptive_routing},
     .lack = unless_all_routes_count, .limit = routes_left_out},
    {.check = Check::adaptive_routing, .finds = "switches that disagree on adaptive routing",
     .run = check_adaptive_routing, .needs = {ReadingKind::adaptive_routing}},
    {.check = Check::link_mismatch, .finds = "ends of a link that differ in MTU or operational VLs",
     .run = check_link_mismatch, .lack = unless_link_settings_are_known},
});
// clang-format on
static_assert(kChecks.size() == static_cast<std::size_t>(Check::host_adapter));

}  // namespace

std::span<const FabricCheck> fabric_checks() { return kChecks; }

ReadingKinds FabricQuestion::readings() const {
  ReadingKinds kinds;
  for (const FabricCheck& check : kChecks) {
    // A job's routes are read with its scope.
    if (!rules.chooses(check.check) || check.lack == unless_hosts_are_chosen) continue;
    kinds.add(check.needs);
    kinds.add(check.uses);
  }
  for (const ReadingKind kind : readings_of_option(kPhysicalOption).list()) {
    if (!asks_physical) kinds.remove(kind);
  }
  return kinds;
}

bool FabricQuestion::judges_rises() const {
  return std::ranges::any_of(
      kChecks, [&](const FabricCheck& check) { return check.rises != ignores && rules.chooses(check.check); });
}

std::optional<LinkRate> FabricQuestion::expected_rate_of(std::optional<std::string_view> host) const {
  const std::optional<LinkRate> own = host ? host_rates.of(*host) : std::nullopt;
  return own ? own : expected_rate;
}

}  // namespace fabric_inspect::checks
