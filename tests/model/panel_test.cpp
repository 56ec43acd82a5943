#include "model/panel.hpp"

#include <gtest/gtest.h>

namespace fabric_inspect {
namespace {

Node switch_of(std::uint16_t device_id, PortNumber ports, const std::string& description = "leaf") {
  Node node{.kind = NodeKind::switch_, .device_id = device_id, .port_count = ports, .description = description};
  for (PortNumber number = 1; number <= ports; ++number) node.ensure_port(number);
  return node;
}

TEST(PanelLabel, FollowsTheConfirmedFormulasAndNoOthers) {
  EXPECT_EQ(panel_label(switch_of(0xD2F0, 41), 7), "7");
  EXPECT_EQ(panel_label(switch_of(0xD2F0, 81), 10), "5/2");
  EXPECT_EQ(panel_label(switch_of(0xD2F2, 65), 63), "1/32/1");
  EXPECT_EQ(panel_label(switch_of(0xD2F2, 129), 127), "1/32/2/1");
  EXPECT_EQ(panel_label(switch_of(0xD2F2, 65), 65), "");
  EXPECT_EQ(panel_label(switch_of(0xD2F4, 149), 1), "");
  EXPECT_EQ(panel_label(switch_of(0xD2F0, 41, "MF0;core:MCS8500/L09/U1"), 1), "");
}

TEST(PanelLabel, OfEveryPortLeadsBackToIt) {
  for (const Node& node : {switch_of(0xD2F0, 80), switch_of(0xD2F2, 64), switch_of(0xD2F2, 128)}) {
    for (const Port& port : node.ports) {
      EXPECT_EQ(find_port_by_label(node, parse_panel_label(panel_label(node, port.number)).value()), port.number);
    }
  }
  Node saved = switch_of(0xD2F4, 144);
  saved.ports[46].extras.edit().label = "sw24p1";
  EXPECT_EQ(find_port_by_label(saved, parse_panel_label("24/1").value()), 47);
  EXPECT_EQ(find_port_by_label(switch_of(0xD2F2, 128), parse_panel_label("SW32p2s2").value()), 128);
}

}  // namespace
}  // namespace fabric_inspect
