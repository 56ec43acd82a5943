// Which devices ought to run the same firmware, and whether they do.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::firmware {

struct VersionShare {
  FirmwareVersion version;
  std::vector<NodeIndex> nodes;
};

/// The devices of one model and PSID.
struct FirmwareGroup {
  std::string model;
  std::string psid;
  /// The usual version first: the most common one, and of equals the newest. The rest are the odd ones out.
  std::vector<VersionShare> versions;

  /// Without a PSID, nothing says that two boards take the same image.
  bool is_mixed() const { return !psid.empty() && versions.size() > 1; }
};

/// By model, then PSID. Nodes whose firmware is unknown are in no group.
std::vector<FirmwareGroup> group_by_firmware(std::span<const Node> nodes);
std::vector<FirmwareGroup> group_by_firmware(std::span<const Node> nodes, std::span<const NodeIndex> chosen);

/// The same for firmware that is held apart from the nodes.
struct Board {
  NodeIndex node;
  const Firmware* firmware;
};
std::vector<FirmwareGroup> group_boards(std::span<const Node> nodes, std::span<const Board> known);

/// Why a node's firmware is unknown, also where the source never asked for it.
Unknown why_no_firmware(const Node& node);

}  // namespace fabric_inspect::firmware
