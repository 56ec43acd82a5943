#include "checks/fabric/cages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/naming.hpp"
#include "model/panel.hpp"

namespace fabric_inspect::checks {

namespace {

/// With more at one switch, the cause is the switch, or how it was set up.
constexpr std::size_t kMostPortsOfASwitch = 8;

/// `hosts` is filled, in order, once it is needed.
bool may_come_from_a_module(const CheckContext& context, const Fault& fault, std::vector<std::string_view>& hosts) {
  if (fault.severity == Severity::note || fault.kind.is_headline || !fault.at) return false;
  if (fault.check == Check::link_degraded || fault.check == Check::link_errors || fault.check == Check::link_flapping)
    return true;
  if (fault.check != Check::link_down && fault.check != Check::plan_mismatch) return false;
  if (fault.at->port == 0 || context.fabric.port(*fault.at).peer) return false;
  // Both links also go down with the host or the switch that they lead to.
  if (!fault.peer) return context.is_uplink_port(*fault.at);
  if (fault.peer->node && context.fabric.find(*fault.peer->node)) return true;
  if (hosts.empty()) {
    for (const RailedHost& host : context.host_map().hosts) hosts.push_back(host.name);
    std::ranges::sort(hosts);
  }
  return std::ranges::binary_search(hosts, fault.peer->host);
}

}  // namespace

std::vector<unsigned> whole_cages(const Node& node, const std::vector<PortNumber>& ports) {
  std::map<unsigned, std::set<unsigned>> by_cage;
  for (const PortNumber port : ports) {
    if (const auto place = cage_port_of(panel_label(node, port))) by_cage[place->cage].insert(place->port);
  }
  std::vector<unsigned> cages;
  for (const auto& [cage, halves] : by_cage) {
    if (halves.size() > 1) cages.push_back(cage);
  }
  return cages;
}

void join_faults_of_one_cage(const CheckContext& context, Faults& faults) {
  if (faults.size() < 2) return;
  std::vector<std::string_view> hosts;
  std::map<std::pair<NodeIndex, Check>, std::map<PortNumber, Fault*>> by_switch;
  for (Fault& fault : faults) {
    if (!may_come_from_a_module(context, fault, hosts)) continue;
    for (const PortRef end : {*fault.at, context.far_end(*fault.at).value_or(*fault.at)})
      by_switch[{end.node, fault.check}][end.port] = &fault;
  }
  for (const auto& [key, by_port] : by_switch) {
    const Node& node = context.fabric.nodes[key.first];
    std::vector<PortNumber> ports;
    for (const auto& [port, fault] : by_port) {
      if (!fault->kind.is_headline) ports.push_back(port);
    }
    if (by_port.size() > kMostPortsOfASwitch) continue;
    for (const unsigned cage : whole_cages(node, ports)) {
      for (const PortNumber port : ports) {
        if (cage_port_of(panel_label(node, port)).value_or(CagePort{}).cage != cage) continue;
        Fault& fault = *by_port.at(port);
        fault.kind = {.many = fmt::format("both ports of cage {} of {} are at fault", cage, distinct_label(node)),
                      .has_one_cause = true,
                      .is_headline = true};
        fault.remedy = "suspect the module that they share, or the one at the far end: reseat or replace it";
      }
    }
  }
}

}  // namespace fabric_inspect::checks
