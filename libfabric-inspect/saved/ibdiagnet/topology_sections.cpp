#include "saved/ibdiagnet/topology_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "mad/smp.hpp"
#include "saved/limits.hpp"
#include "saved/port_finder.hpp"

namespace fabric_inspect::saved {

namespace {

/// ibdiagnet merges PortInfo's three fields and the vendor's into one mask. In the order of Speed.
constexpr std::array<std::uint32_t, kWords<Speed>.size()> kMergedSpeedBits{1,     2,     4,     0x10000,  0x100,
                                                                           0x200, 0x400, 0x800, 0x1000000};

Choices<Speed> speeds_of(std::optional<std::uint32_t> merged) {
  constexpr std::uint32_t extended = 0x1F00, extended_off = 0x1E00;
  std::uint32_t mask = merged.value_or(0);
  if ((mask & extended) == extended_off) mask &= ~extended;
  Choices<Speed> speeds;
  for (const Speed speed : values_of<Speed>()) {
    if ((mask & kMergedSpeedBits[static_cast<std::size_t>(speed)]) != 0) speeds.add(speed);
  }
  return speeds;
}

/// A switch also sets the bit of QDR, so a speed that we do not know must not fall back to that.
std::optional<Speed> active_speed_of(std::optional<std::uint32_t> merged) {
  std::uint32_t unknown = merged.value_or(0);
  for (const std::uint32_t bit : kMergedSpeedBits) unknown &= ~bit;
  return unknown == 0 ? speeds_of(merged).best() : std::nullopt;
}

std::optional<bool> flag_in(TableRow& row, std::string_view key) {
  const std::optional<std::uint8_t> value = row.number<std::uint8_t>(key);
  return value ? std::optional(*value != 0) : std::nullopt;
}

LinkEnd link_end_of(TableRow& row) {
  const auto code = [&](std::string_view key) { return row.number<std::uint8_t>(key).value_or(0); };
  LinkEnd link{.state = port_state_from(code("portstate")),
               .physical_state = physical_state_from(code("portphystate")),
               .mtu_supported = mad::mtu_of_code(code("mtucap")),
               .widths_enabled = mad::widths_of_mask(code("linkwidthen")),
               .widths_supported = mad::widths_of_mask(code("linkwidthsup")),
               .speeds_enabled = speeds_of(row.number<std::uint32_t>("linkspeeden")),
               .speeds_supported = speeds_of(row.number<std::uint32_t>("linkspeedsup"))};
  if (!link.has_link()) return link;
  link.width = mad::widths_of_mask(code("linkwidthactv")).best();
  link.speed = active_speed_of(row.number<std::uint32_t>("linkspeedactv"));
  link.mtu = mad::mtu_of_code(code("nmtu"));
  link.data_lanes = mad::data_lanes_of_code(code("opvls"));
  return link;
}

Address address_of_row(TableRow& row) {
  const std::optional<std::uint16_t> lid = row.number<std::uint16_t>("lid");
  Address address{.port_guid = row.guid("portguid"),
                  .lid = assigned_lid(lid.value_or(0)),
                  .sm_lid = assigned_lid(row.number<std::uint16_t>("msmlid").value_or(0))};
  // An LMC without a LID says that the port has none.
  if (const auto lmc = row.number<std::uint8_t>("lmc"); lid && lmc <= 7) address.lmc = lmc;
  if (const auto mask = row.number<std::uint32_t>("capmsk"))
    address.capabilities = {*mask, row.number<std::uint16_t>("capmsk2").value_or(0)};
  return address;
}

}  // namespace

std::vector<SectionReader> TopologySections::readers() {
  using enum SectionReader::Role;
  return {{"NODES", each_row([this](TableRow& row, std::size_t line) { return add_node(row, line); }), once_in_a_run},
          {"LINKS", each_row([this](TableRow& row, std::size_t line) { return add_link(row, line); }), once_in_a_run},
          {"SWITCHES", each_row([this](TableRow& row, std::size_t) { return add_switch(row); })},
          {"EXTENDED_PORT_INFO", each_row([this](TableRow& row, std::size_t) { return add_special_port(row); }), hint},
          {"PORTS", each_port([this](TableRow& row, PortKey key) { add_port(row, key); })},
          {"PORT_HIERARCHY_INFO", each_port([this](TableRow& row, PortKey key) { add_label(row, key); })}};
}

bool TopologySections::add_node(TableRow& row, std::size_t line) {
  const std::optional<Guid> guid = row.guid("nodeguid");
  if (!guid) return false;
  Node& node = builder_.node(builder_.mention(*guid));
  const std::string description = row.description("nodedesc");
  if (node.description) {
    if (node.description != description && repeated_nodes_.insert(*guid).second) {
      builder_.add_gap(
          {{},
           Cause::duplicate_guid,
           fmt::format("line {} gives {} to a second node, '{}'", line, to_string(*guid), fit_width(description, 64))});
    }
    return true;
  }
  node.description = description;
  const std::optional<std::uint8_t> type = row.number<std::uint8_t>("nodetype");
  if (type == 2) node.kind = NodeKind::switch_;
  if (type == 3) node.kind = NodeKind::router;
  if (const auto count = row.number<PortNumber>("numports"); is_cable_port(count.value_or(0))) node.port_count = count;
  node.system_guid = row.guid("systemimageguid");
  node.vendor_id = row.number<std::uint32_t>("vendorid");
  node.device_id = row.number<std::uint16_t>("deviceid");
  node.revision = row.number<std::uint32_t>("revision");
  return true;
}

NodeIndex TopologySections::mention_switch(Guid guid) {
  const NodeIndex index = builder_.mention(guid);
  builder_.node(index).kind = NodeKind::switch_;
  return index;
}

bool TopologySections::add_switch(TableRow& row) {
  const std::optional<Guid> guid = row.guid("nodeguid");
  if (guid) builder_.node(mention_switch(*guid)).managed = flag_in(row, "enp0");
  return guid.has_value();
}

void TopologySections::add_port(TableRow& row, PortKey key) {
  const PortRef here{key.port == 0 ? mention_switch(key.node.guid) : builder_.mention(key.node.guid), key.port};
  builder_.address(here) = address_of_row(row);
  if (here.port == 0) return;
  Port& port = builder_.port(here);
  port.link = link_end_of(row);
  if (const auto code = row.number<std::uint16_t>("fecactv"); code && port.link->has_link()) {
    port.gauges.set(ReadingKind::fec, fec_gauges(fec_of_code(*code, flag_in(row, "retransactv"))));
  }
}

bool TopologySections::add_link(TableRow& row, std::size_t line) {
  const std::optional<Guid> a = row.guid("nodeguid1"), b = row.guid("nodeguid2");
  const PortNumber a_port = row.number<PortNumber>("portnum1").value_or(0),
                   b_port = row.number<PortNumber>("portnum2").value_or(0);
  if (!a || !b || !is_cable_port(a_port) || !is_cable_port(b_port)) return false;
  const PortRef here{builder_.mention(*a), a_port}, there{builder_.mention(*b), b_port};
  builder_.connect(here, there, line);
  return true;
}

void TopologySections::add_label(TableRow& row, PortKey key) {
  check_saved_limit(file_, labels_.size() + 1, kMostSavedPorts, "ports");
  labels_.emplace_back(key, row.text("label"));
}

bool TopologySections::add_special_port(TableRow& row) {
  if (parse_decimal_or_hex<unsigned>(row.cell("isspecialport")) != 1U ||
      parse_decimal_or_hex<unsigned>(row.cell("specialporttype")) != 1U)
    return true;
  check_saved_limit(file_, aggregation_nodes_.size() + 1, kMostSavedPorts, "ports");
  if (const std::optional<Guid> guid = row.guid("nodeguid")) aggregation_nodes_.push_back(*guid);
  return true;
}

Fabric TopologySections::finish(const SectionsRead& read, WallTime read_at) {
  for (const Guid guid : aggregation_nodes_) {
    const std::optional<NodeIndex> index = builder_.find(guid);
    if (index && builder_.node(*index).kind == NodeKind::adapter) builder_.node(*index).kind = NodeKind::aggregation;
  }
  // Either section leaves out just the ports that are down.
  Fabric fabric = builder_.finish(read.whole.contains("PORTS") || read.whole.contains("LINKS"));
  for (auto& [key, label] : labels_) {
    if (const auto at = fabric.find_port(key)) fabric.port(*at).extras.edit().label = label;
  }
  if (const auto lacking = std::ranges::count(fabric.nodes, std::optional<std::string>(), &Node::description);
      lacking > 0) {
    fabric.gaps.push_back({{}, Cause::not_in_file, fmt::format("section NODES lacks {}", counted(lacking, "node"))});
  }
  for (Node& node : fabric.nodes) {
    for (Port& port : node.ports) {
      Reading<Gauges> fec = port.gauges[ReadingKind::fec];
      if (!fec) continue;
      fec.edit().read_at = read_at;
      port.gauges.set(ReadingKind::fec, std::move(fec));
    }
  }
  return fabric;
}

}  // namespace fabric_inspect::saved
