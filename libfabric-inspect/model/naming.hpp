// What to call a node. Unmanaged switches and unconfigured adapters all carry their factory's text.
#pragma once

#include <string>

#include "model/node.hpp"

namespace fabric_inspect {

/// Whether somebody named it: an adapter's name gives a host, and any other node's is no factory text.
bool has_own_name(const Node& node);

/// Its label, or its GUID in place of a factory text.
std::string distinct_label(const Node& node);

/// "leaf01" for "MF0;leaf01:MQM8700/U1", and "core1/L02" for the module "MF0;core1:MCS8500/L02/U1". Any other node
/// has its distinct label.
std::string short_label(const Node& node);

/// An adapter's host, and any other node's short label.
std::string host_or_label(const Node& node);

struct NameAndPort {
  std::string_view name;
  std::optional<PortNumber> port;
  std::optional<std::string> label{};  // in place of the number, as parse_panel_label() gives it

  bool has_port() const { return port || label; }
  /// The node's port that is meant, if it has it.
  std::optional<PortNumber> port_of(const Node& node) const;
};

/// Reads "leaf01 port 3", "leaf01 port 3 (1/2/1)" and ibtop's "leaf01:3", also with a label in place of the number or
/// after a blank. Anything else is a name alone.
NameAndPort split_port(std::string_view text);

/// The same for names that differ only in letter case or in the blanks between words.
std::string name_key(std::string_view name);

}  // namespace fabric_inspect
