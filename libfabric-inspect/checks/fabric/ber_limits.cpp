#include "checks/fabric/ber_limits.hpp"

#include <algorithm>

#include "model/fec.hpp"
#include "model/gauges.hpp"
#include "model/physical.hpp"

namespace fabric_inspect::checks {

namespace {

/// The specification's, for links without a row in the vendor's table.
constexpr BerLimit kStandardLimit{1e-12};

BerLimit raw_limit(const LinkTraits& link) {
  if (link.speed == Speed::edr) {
    if (link.lacks_fec) return {1e-13};
    return {link.has_low_latency_fec || link.has_7nm_chips == true ? 1e-12 : 1e-9};
  }
  if (link.speed == Speed::hdr) return {link.has_7nm_chips == true ? 1e-7 : 1e-5};
  if (link.is_copper != true) return {1e-5};
  return {link.retransmits == false ? 1e-7 : 1e-6};
}

std::optional<bool> has_7nm_chip(const Node& node) {
  constexpr std::uint16_t connectx7 = 0x1021, last_connectx = 0x10FF, bluefield3 = 0xA2D7, last_bluefield = 0xA2FF,
                          quantum2 = 0xD2F2;
  if (!node.device_id) return std::nullopt;
  const std::uint16_t id = *node.device_id;
  return (id >= connectx7 && id <= last_connectx) || (id >= bluefield3 && id <= last_bluefield) || id >= quantum2;
}

}  // namespace

LinkTraits traits_of(const Observation& now, Link cable) {
  LinkTraits link{.speed = now.fabric.reported_rate(cable.a).speed.value_or(Speed::sdr)};
  // The older chip of the two sets the limit.
  link.has_7nm_chips = std::min(has_7nm_chip(now.fabric.node(cable.a)), has_7nm_chip(now.fabric.node(cable.b)));
  // The port's registers know more than PortInfoExtended, so they come last.
  for (const auto& [mode_gauge, retransmission] :
       {std::pair(Gauge::fec_mode, Gauge::fec_retransmission), std::pair(Gauge::phy_fec, Gauge::phy_retransmission)}) {
    for (const PortRef end : {cable.a, cable.b}) {
      const Reading<Gauges>& fec = now.gauges(end)[info(mode_gauge).reading];
      const std::optional<std::string_view> mode = fec ? fec->text(mode_gauge) : std::nullopt;
      if (!mode) continue;
      link.lacks_fec = mode == kNoFec;
      link.has_low_latency_fec = is_low_latency_fec(*mode);
      if (const auto retransmits = fec->number(retransmission)) link.retransmits = retransmits != 0;
    }
  }
  for (const PortRef end : {cable.a, cable.b}) {
    const Reading<Gauges>& module = now.gauges(end)[ReadingKind::module];
    if (const auto kind = module ? kind_of_module(*module) : std::nullopt)
      link.is_copper = link.is_copper.value_or(true) && is_copper(*kind);
  }
  // From NDR on, the low-latency code always comes with retransmission.
  if (link.speed >= Speed::ndr && link.has_low_latency_fec) link.retransmits = true;
  return link;
}

/// XDR has no published limits, and takes those of NDR.
BerLimit ber_limit(BerKind kind, const LinkTraits& link) {
  if (link.speed < Speed::edr) return kStandardLimit;
  switch (kind) {
    case BerKind::raw: return raw_limit(link);
    case BerKind::effective: return {link.speed >= Speed::ndr && link.retransmits != false ? 1e-11 : 1e-13};
    case BerKind::symbol: break;
  }
  const bool is_strict = link.retransmits == true &&
                         (link.speed >= Speed::ndr || (link.speed == Speed::hdr && link.has_7nm_chips == true));
  return {is_strict ? 1e-14 : 1e-13};
}

}  // namespace fabric_inspect::checks
