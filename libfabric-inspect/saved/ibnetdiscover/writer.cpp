#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <ostream>

#include "base/text.hpp"
#include "model/devices.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "topology/cables.hpp"

namespace fabric_inspect::saved {
namespace {

constexpr std::size_t kWidestDumpedName = 100;  // ibsim reads lines of limited length

std::string dumped_id(const Node& node) {
  const char prefix = node.is_switch() ? 'S' : node.kind == NodeKind::router ? 'R' : 'H';
  return fmt::format("\"{}-{:016x}{}\"", prefix, raw(node.id.guid),
                     node.id.instance == 0 ? "" : fmt::format("-{}", node.id.instance));
}

/// The format has no escapes: a quote would end the name, for ibsim and for scripts.
std::string dumped_name(const Node& node) {
  std::string name(fit_width(node.name().value_or(""), kWidestDumpedName));
  std::ranges::replace(name, '"', '\'');
  return name;
}

std::string dumped_port_guid(const Node& node, const Port& port) {
  return node.is_switch() || !port.address->port_guid ? "" : fmt::format("({:x}) ", raw(*port.address->port_guid));
}

unsigned dumped_lid(const Address& address) { return address.lid ? raw(*address.lid) : 0; }

void write_dumped_port(std::ostream& out, const Fabric& fabric, PortRef here) {
  const Node& node = fabric.node(here);
  const Port& port = fabric.port(here);
  const Node& far_node = fabric.node(*port.peer);
  const Port& far = fabric.port(*port.peer);
  const std::string own =
      node.is_switch() ? "" : fmt::format("lid {} lmc {} ", dumped_lid(port.address), port.address->lmc.value_or(0));
  // ibsim takes "w=1" anywhere on a port's line for an option. The node's own line has the name as it is.
  std::string name = dumped_name(far_node);
  std::ranges::replace(name, '=', ':');
  out << fmt::format("[{}]{}\t{}[{}]{}\t\t# {}\"{}\" lid {} {}\n", port.number, dumped_port_guid(node, port),
                     dumped_id(far_node), far.number, dumped_port_guid(far_node, far), own, name,
                     dumped_lid(far.address),
                     to_string(ReportedRate{port.link->width, port.link->speed, port.link->written_rate}));
}

void write_dumped_node(std::ostream& out, const Fabric& fabric, NodeIndex index) {
  const Node& node = fabric.nodes[index];
  const std::uint64_t guid = raw(node.id.guid);
  const unsigned ports =
      std::max<unsigned>(node.port_count.value_or(1), node.ports.empty() ? 1 : node.ports.back().number);
  out << '\n';
  // Without a devid, ibsim gives a node that of the one before it.
  const unsigned device_id = node.device_id.value_or(node.kind == NodeKind::aggregation ? kAggregationNodeDevice : 0);
  out << fmt::format("vendid={:#x}\ndevid={:#x}\n", node.vendor_id.value_or(0), device_id);
  if (node.system_guid) out << fmt::format("sysimgguid={:#x}\n", raw(*node.system_guid));
  if (node.is_switch()) {
    const Address address = node.ports.empty() ? Address{} : *node.ports.front().address;
    out << fmt::format("switchguid={:#x}({:x})\nSwitch\t{} {}\t\t# \"{}\" {}port 0 lid {} lmc {}\n", guid,
                       raw(address.port_guid.value_or(node.id.guid)), ports, dumped_id(node), dumped_name(node),
                       !node.managed   ? ""
                       : *node.managed ? "enhanced "
                                       : "base ",
                       dumped_lid(address), address.lmc.value_or(0));
  } else {
    const std::string_view type = node.kind == NodeKind::router ? "Rt" : "Ca";
    out << fmt::format("{}guid={:#x}\n{}\t{} {}\t\t# \"{}\"\n", lower_case(type), guid, type, ports, dumped_id(node),
                       dumped_name(node));
  }
  for (const Port& port : node.ports) {
    if (port.peer) write_dumped_port(out, fabric, {index, port.number});
  }
}

void write_dump_header(std::ostream& out, const Fabric& fabric) {
  std::array<char, 64> when{};
  if (fabric.taken_at) {
    const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(*fabric.taken_at).time_since_epoch().count();
    std::tm parts{};
    std::strftime(when.data(), when.size(), " on %a %b %e %T %Y", ::localtime_r(&seconds, &parts));
  }
  out << "#\n# Topology file: generated" << when.data() << "\n#\n";
  if (fabric.origin) {
    const Node& node = fabric.node(*fabric.origin);
    const Port* port = node.find_port(fabric.origin->port);
    out << fmt::format("# Initiated from node {:016x} port {:016x}\n", raw(node.id.guid),
                       raw(port == nullptr ? node.id.guid : port->address->port_guid.value_or(node.id.guid)));
  }
  if (fabric.source == Provenance::demo) out << "# This is the simulated fabric of --demo.\n";
  for (const Gap& gap : fabric.gaps) {
    const std::string where =
        gap.at ? fmt::format(" beyond {}[{}]", dumped_id(fabric.node(*gap.at)), gap.at->port) : "";
    out << fmt::format("# Not seen{}: {} {}\n", where, word(gap.cause), fit_width(gap.detail, kWidestDumpedName));
  }
}

}  // namespace

void write_ibnetdiscover(std::ostream& out, const Fabric& fabric) {
  write_dump_header(out, fabric);
  for (const bool switches : {true, false}) {
    for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
      if (fabric.nodes[index].is_switch() == switches) write_dumped_node(out, fabric, index);
    }
  }
}

}  // namespace fabric_inspect::saved
