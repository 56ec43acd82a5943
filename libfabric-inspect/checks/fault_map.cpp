#include "checks/fault_map.hpp"

namespace fabric_inspect::checks {

namespace {

const FaultMap::Marks& marks_in(const auto& map, const auto& key) {
  static const FaultMap::Marks none;
  const auto found = map.find(key);
  return found == map.end() ? none : found->second;
}

void add_mark(FaultMap::Marks& marks, const FaultMap::Mark& mark) {
  if (marks.empty() || marks.back() != mark) marks.push_back(mark);
}

}  // namespace

std::string_view state_word(Check check) {
  switch (check) {
    case Check::link_degraded:
    case Check::host_rate: return "degraded";
    case Check::link_flapping:
    case Check::host_flaps: return "flapping";
    case Check::link_errors:
    case Check::host_errors: return "errors";
    case Check::link_down:
    case Check::host_port: return "down";
    case Check::port_not_active:
    case Check::host_lid: return "inactive";
    case Check::duplicate_guid:
    case Check::duplicate_lid:
    case Check::duplicate_description: return "duplicate";
    case Check::host_missing:
    case Check::uplinks_uneven: return "missing";
    case Check::subnet_manager: return "manager";
    case Check::node_silent: return "silent";
    case Check::route_broken: return "unrouted";
    case Check::partition_mismatch: return "isolated";
    case Check::congestion: return "congested";
    case Check::rail_miswired: return "miswired";
    case Check::firmware_mixed: return "firmware";
    case Check::bit_errors: return "BER";
    case Check::link_margin: return "margin";
    case Check::module_limits: return "module";
    case Check::module_firmware: return "firmware";
    case Check::chip_hot: return "hot";
    case Check::fan_failed: return "fan";
    case Check::supply_failed: return "supply";
    default: return "faulty";
  }
}

FaultMap::FaultMap(const Fabric& fabric, const Diagnosis& diagnosis) {
  for (std::size_t i = 0; i < diagnosis.findings.size(); ++i) {
    const Faults& faults = diagnosis.findings[i].faults;
    for (std::size_t j = 0; j < faults.size(); ++j) {
      const Fault& fault = faults[j];
      if (fault.severity == Severity::note) continue;
      const Mark mark{fault.check, fault.severity, i, j};
      const auto add_place = [&](const Place& place) {
        if (place.node) add_mark(places_[{*place.node, place.port.value_or(0)}], mark);
        if (!place.node && !place.host.empty()) add_mark(hosts_[place.host], mark);
      };
      const auto add_cable = [&](PortRef end) {
        add_mark(places_[fabric.key(end)], mark);
        const Port* port = fabric.node(end).find_port(end.port);
        if (port != nullptr && port->peer) add_mark(places_[fabric.key(*port->peer)], mark);
      };
      add_place(fault.place);
      if (fault.peer) add_place(*fault.peer);
      if (fault.at) add_cable(*fault.at);
      for (const PortRef other : fault.also_at) add_cable(other);
      for (const std::string& host : fault.hosts_cut_off) add_mark(hosts_[host], mark);
    }
  }
}

const FaultMap::Marks& FaultMap::at(PortKey place) const { return marks_in(places_, place); }
const FaultMap::Marks& FaultMap::of_host(std::string_view host) const { return marks_in(hosts_, host); }

}  // namespace fabric_inspect::checks
