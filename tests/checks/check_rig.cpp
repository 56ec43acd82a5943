#include "checks/check_rig.hpp"

#include <fmt/format.h>

#include "checks/fabric/scope.hpp"
#include "model/routes.hpp"
#include "support/fabric_builder.hpp"
#include "survey/checkup.hpp"
#include "topology/lookup.hpp"

namespace fabric_inspect::test {

Fabric rail_cluster() {
  sim::Builder builder;
  const NodeIndex admin = builder.add(sim::kConnectX6, "admin mlx5_0");
  const std::array spines{builder.add(sim::kQuantum, "spine1"), builder.add(sim::kQuantum, "spine2")};
  std::vector<NodeIndex> leaves;
  for (unsigned i = 0; i < 8; ++i) {
    leaves.push_back(builder.add(sim::kQuantum, fmt::format("{}{}", "ab"[i / 4], i % 4)));
    for (unsigned uplink = 0; uplink < 4; ++uplink) {
      builder.cable(PortRef{leaves.back(), static_cast<PortNumber>(33 + uplink)},
                    {spines[uplink / 2], static_cast<PortNumber>(1 + i * 2 + uplink % 2)});
    }
  }
  for (unsigned host = 0; host < 16; ++host) {
    for (unsigned rail = 0; rail < 4; ++rail) {
      const NodeIndex adapter = builder.add(sim::kConnectX6, fmt::format("gpu{:02} mlx5_{}", host + 1, rail));
      builder.cable(PortRef{adapter, 1}, {leaves[host / 8 * 4 + rail], static_cast<PortNumber>(host % 8 + 1)});
    }
  }
  builder.cable(PortRef{admin, 1}, {leaves[0], 20});
  builder.add_manager({admin, 1}, ManagerState::master, 15);
  return builder.finish({admin, 1});
}

std::vector<std::string> lines_of(const checks::Diagnosis& diagnosis) {
  std::vector<std::string> lines;
  lines.reserve(diagnosis.findings.size());
  for (const checks::Finding& finding : diagnosis.findings) {
    lines.push_back(fmt::format("{} {}: {}", word(finding.severity), word(finding.check), finding.summary));
  }
  return lines;
}

PortRef CheckRig::at(std::string_view node, PortNumber port) const {
  return {index_of(rig.subnet.truth(), node), port};
}

void CheckRig::edit_both_ends(PortRef end, const std::function<void(LinkEnd&)>& edit) {
  port(end).link.change(edit);
  port(*port(end).peer).link.change(edit);
}

void CheckRig::set_link_rate(PortRef end, LinkRate rate) {
  edit_both_ends(end, [&](LinkEnd& link) {
    link.width = rate.width;
    link.speed = rate.speed;
  });
}

void CheckRig::set_total(PortRef ref, Counter counter, double total) {
  rig.subnet.counters(ref).set(counter, total, rig.clock.now());
}

void CheckRig::set_rising(PortRef ref, Counter counter, double per_second) {
  rig.subnet.counters(ref).set_rate(counter, per_second, rig.clock.now());
}

void CheckRig::unplug(PortRef end) {
  const PortRef other = *port(end).peer;
  rig.subnet.take_down(end);
  for (const PortRef each : {end, other}) set_total(each, Counter::link_downed, 0);
}

void CheckRig::swap_cables(PortRef a, PortRef b) {
  const PortRef far_a = *port(a).peer;
  const PortRef far_b = *port(b).peer;
  rig.subnet.edit().connect(a, far_b);
  rig.subnet.edit().connect(b, far_a);
}

void CheckRig::set_route(std::string_view of_switch, std::string_view to, PortNumber exit) {
  const auto known = node(of_switch).routes;
  const Lid target = *node(to).lid();
  auto table = std::make_shared<ForwardingTable>(raw(rig.subnet.routing().highest_lid()));
  for (std::size_t block = 0; block < table->block_count(); ++block) {
    std::array<PortNumber, ForwardingTable::kBlockSize> exits{};
    for (std::size_t i = 0; i < exits.size(); ++i) {
      const auto lid = static_cast<Lid>(block * exits.size() + i);
      const auto usual = known ? known->exit_for(lid) : rig.subnet.routing().exit(at(of_switch).node, lid);
      exits[i] = lid == target ? exit : usual.value_or(ForwardingTable::kNoRoute);
    }
    table->set_block(block, exits);
  }
  node(of_switch).routes = std::move(*table);
}

std::vector<std::string> CheckRig::findings(std::vector<std::string> hosts) {
  Fabric fabric = rig.walk();
  question.selector.hosts = topology::resolve_hosts(fabric, std::move(hosts));
  const std::optional<Fabric> first =
      survey::survey_for_checks(rig.scheduler, fabric, question, {std::chrono::seconds(1)});
  diagnosis = checks::diagnose(fabric, first ? &*first : nullptr, question);
  return lines_of(diagnosis);
}

Fabric CheckRig::survey() {
  Fabric fabric = rig.walk();
  survey::survey_for_checks(rig.scheduler, fabric, question, {});
  return fabric;
}

std::vector<std::string> CheckRig::findings_since(const Fabric& before) {
  diagnosis = checks::diagnose(survey(), &before, question);
  return lines_of(diagnosis);
}

}  // namespace fabric_inspect::test
