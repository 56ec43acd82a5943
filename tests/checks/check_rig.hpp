// A healthy simulated cluster to plant faults in, examined by MADs as a live one is.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "model/counters.hpp"
#include "support/sim_rig.hpp"

namespace fabric_inspect::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Two pods of eight hosts with four rails, all 4xHDR:
///
///   gpu01 to gpu08    mlx5_N on leaf aN, at the port of the host's number
///   gpu09 to gpu16    the same on leaf bN, at ports 1 to 8
///   each leaf         ports 33 and 34 to spine1, 35 and 36 to spine2
///   admin             on a0 port 20; it runs the subnet manager, and the tools
Fabric rail_cluster();

/// "error link-degraded: SUMMARY" for each finding.
std::vector<std::string> lines_of(const checks::Diagnosis& diagnosis);

class CheckRig : public testing::Test {
 protected:
  /// Port 0 is the whole node.
  PortRef at(std::string_view node, PortNumber port = 1) const;
  Node& node(std::string_view name) { return rig.subnet.edit().nodes[at(name).node]; }
  Port& port(PortRef ref) { return rig.subnet.edit().port(ref); }
  sim::Behaviour& behaviour(std::string_view name) { return rig.subnet.behaviour(at(name).node); }

  void edit_both_ends(PortRef end, const std::function<void(LinkEnd&)>& edit);
  void set_link_rate(PortRef end, LinkRate rate);
  void set_total(PortRef ref, Counter counter, double total);
  void set_rising(PortRef ref, Counter counter, double per_second);
  /// Takes a cable out, and leaves no count behind.
  void unplug(PortRef end);
  void swap_cables(PortRef a, PortRef b);
  /// From then on the switch keeps its table, whatever happens to the fabric.
  void set_route(std::string_view of_switch, std::string_view to, PortNumber exit);

  /// Walks, watches for a second and judges.
  std::vector<std::string> findings(std::vector<std::string> hosts = {});
  /// The same, against an earlier survey.
  std::vector<std::string> findings_since(const Fabric& before);
  Fabric survey();
  const checks::Fault& first_fault() const { return diagnosis.findings.at(0).faults.at(0); }

  SimRig rig{rail_cluster()};
  checks::FabricQuestion question;
  checks::Diagnosis diagnosis;
};

}  // namespace fabric_inspect::test
