#include "model/counters.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect {

using enum CounterRole;

// clang-format off
const std::array<CounterInfo, kCounterCount> kCounterTable{{
    {"tx_data", "PortXmitData", traffic, 24 * 8, 32, 8, "port_xmit_data", "data sent, in units of 4 bytes", ""},
    {"rx_data", "PortRcvData", traffic, 28 * 8, 32, 16, "port_rcv_data", "data received, in units of 4 bytes", ""},
    {"tx_packets", "PortXmitPkts", traffic, 32 * 8, 32, 24, "port_xmit_packets", "packets sent", ""},
    {"rx_packets", "PortRcvPkts", traffic, 36 * 8, 32, 32, "port_rcv_packets", "packets received", ""},
    {"tx_unicast_packets", "PortUnicastXmitPkts", traffic, 0, 0, 40, "unicast_xmit_packets",
     "unicast packets sent", ""},
    {"rx_unicast_packets", "PortUnicastRcvPkts", traffic, 0, 0, 48, "unicast_rcv_packets",
     "unicast packets received", ""},
    {"tx_multicast_packets", "PortMulticastXmitPkts", traffic, 0, 0, 56, "multicast_xmit_packets",
     "multicast packets sent", ""},
    {"rx_multicast_packets", "PortMulticastRcvPkts", traffic, 0, 0, 64, "multicast_rcv_packets",
     "multicast packets received", ""},
    {"symbol_errors", "SymbolErrorCounter", link_error, 4 * 8, 16, 72, "symbol_error",
     "bit errors on a receiving lane", "reseat, clean or replace the cable"},
    {"link_error_recoveries", "LinkErrorRecoveryCounter", link_error, 6 * 8, 8, 80, "link_error_recovery",
     "the link had to retrain, and stayed up", "reseat, clean or replace the cable soon"},
    {"link_downed", "LinkDownedCounter", link_error, 7 * 8, 8, 88, "link_downed",
     "the link went down; a reboot counts too", "unless the far end rebooted, replace the cable"},
    {"rcv_errors", "PortRcvErrors", link_error, 8 * 8, 16, 96, "port_rcv_errors",
     "damaged or malformed packets arrived", "suspect this cable, then the far end's transmitter"},
    {"rcv_remote_physical_errors", "PortRcvRemotePhysicalErrors", drop, 10 * 8, 16, 104,
     "port_rcv_remote_physical_errors",
     "packets arrived already marked as bad", "this link is sound: look upstream for PortRcvErrors"},
    {"rcv_switch_relay_errors", "PortRcvSwitchRelayErrors", drop, 12 * 8, 16, 112, "port_rcv_switch_relay_errors",
     "packets that the switch could not forward", "often multicast or a departed host; else check the routes"},
    {"xmit_discards", "PortXmitDiscards", drop, 14 * 8, 16, 120, "port_xmit_discards",
     "packets dropped: port down, too large, or queued too long", "look for a stalled or flapping receiver"},
    {"xmit_constraint_errors", "PortXmitConstraintErrors", drop, 16 * 8, 8, 128, "port_xmit_constraint_errors",
     "outgoing packets refused by a partition", "check the P_Keys"},
    {"rcv_constraint_errors", "PortRcvConstraintErrors", drop, 17 * 8, 8, 136, "port_rcv_constraint_errors",
     "incoming packets refused by a partition", "check the P_Keys"},
    {"local_link_integrity_errors", "LocalLinkIntegrityErrors", link_error, 19 * 8, 4, 144,
     "local_link_integrity_errors", "physical errors passed the port's threshold", "replace the cable"},
    {"excessive_buffer_overruns", "ExcessiveBufferOverrunErrors", link_error, 19 * 8 + 4, 4, 152,
     "excessive_buffer_overrun_errors",
     "the input buffer overran repeatedly", "check the port's configuration, then the cable and the hardware"},
    {"vl15_dropped", "VL15Dropped", drop, 22 * 8, 16, 160, "VL15_dropped",
     "subnet management packets dropped for lack of room", "reduce management load; try a smaller --smp-window"},
    {"xmit_wait", "PortXmitWait", congestion, 40 * 8, 32, 168, "port_xmit_wait",
     "ticks in which the port had data and could not send", "follow it downstream to the slow receiver"},
    {"qp1_dropped", "QP1Dropped", drop, 20 * 8, 16, 176, "",
     "general management packets dropped for lack of room", "reduce management load; try a smaller --gmp-window"},
    {"fec_corrected_blocks", "FECCorrectableBlocks", correction, 0, 0, 0, "",
     "blocks that forward error correction repaired", "normal; suspect only a link far above its peers"},
    {"fec_uncorrectable_blocks", "FECUncorrectableBlocks", link_error, 0, 0, 0, "",
     "blocks that forward error correction could not repair", "reseat, clean or replace the cable"},
}};
// clang-format on

std::optional<Counter> counter_by_key(std::string_view key) {
  for (const Counter counter : kCounters) {
    if (info(counter).key == key) return counter;
  }
  return std::nullopt;
}

CounterValues merge_counters(const CounterValues& basic, const CounterValues& extended) {
  CounterValues merged = extended;
  for (const Counter counter : kCounters) {
    if (!basic.has(counter)) continue;
    const bool may_be_unkept = is_error(counter) || (counter == Counter::xmit_wait && extended[counter] == 0U);
    if (!extended.has(counter) || (may_be_unkept && basic[counter] > extended[counter])) {
      merged.set(counter, *basic[counter], basic.is_saturated(counter));
    }
  }
  return merged;
}

bool was_reset(const CounterValues& before, const CounterValues& after) {
  return std::ranges::any_of(
      kCounters, [&](Counter counter) { return rise_of(before, after, counter).value_or(Rise{}).was_reset; });
}

std::string describe_count(std::uint64_t count, bool is_saturated) {
  return with_commas(count) + (is_saturated ? " (stuck at its maximum)" : "");
}

}  // namespace fabric_inspect
