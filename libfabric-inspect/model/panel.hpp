// What a switch's panel calls its ports.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/node.hpp"

namespace fabric_inspect {

/// "1/24/1": from the saved file, else by the formula of the switch's model. Empty where neither tells.
std::string panel_label(const Node& node, PortNumber port);

/// "47 (1/24/1)", or the number alone where the label adds nothing.
std::string number_and_label(PortNumber port, std::string_view label);
inline std::string number_and_label(const Node& node, PortNumber port) {
  return number_and_label(port, panel_label(node, port));
}

/// The numbers of "1/24/1", "IB1/24/1", "24/1" or "sw24p1", with slashes between them. Nothing for any other text.
std::optional<std::string> parse_panel_label(std::string_view text);

/// All that parse_panel_label() gives for the ways in which people write this label, the whole one first.
std::vector<std::string> spellings_of_label(std::string_view label);

/// The port with a label that parse_panel_label() gave.
std::optional<PortNumber> find_port_by_label(const Node& node, std::string_view spelling);

/// Of the module in a port. Empty where it was not read.
std::string module_serial(const Node& node, PortNumber port);

/// One of the two ports that share a module, from NDR on.
struct CagePort {
  unsigned cage;
  unsigned port;
};
std::optional<CagePort> cage_port_of(std::string_view label);

}  // namespace fabric_inspect
