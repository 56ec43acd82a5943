#include "firmware/groups.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace fabric_inspect::firmware {

std::vector<FirmwareGroup> group_by_firmware(std::span<const Node> nodes) {
  std::vector<NodeIndex> all(nodes.size());
  std::iota(all.begin(), all.end(), 0);
  return group_by_firmware(nodes, all);
}

std::vector<FirmwareGroup> group_by_firmware(std::span<const Node> nodes, std::span<const NodeIndex> chosen) {
  std::vector<Board> known;
  for (const NodeIndex index : chosen) {
    if (nodes[index].firmware) known.push_back({index, nodes[index].firmware.get()});
  }
  return group_boards(nodes, known);
}

std::vector<FirmwareGroup> group_boards(std::span<const Node> nodes, std::span<const Board> known) {
  std::map<std::pair<std::string, std::string>, std::map<FirmwareVersion, std::vector<NodeIndex>>> boards;
  for (const auto [index, firmware] : known)
    boards[{nodes[index].model().value_or("unknown"), firmware->psid}][firmware->version].push_back(index);

  std::vector<FirmwareGroup> groups;
  for (auto& [board, versions] : boards) {
    FirmwareGroup& group = groups.emplace_back(FirmwareGroup{.model = board.first, .psid = board.second});
    for (auto& [version, members] : versions) group.versions.push_back({version, std::move(members)});
    std::ranges::sort(group.versions, [](const VersionShare& a, const VersionShare& b) {
      return a.nodes.size() != b.nodes.size() ? a.nodes.size() > b.nodes.size() : is_newer(a.version, b.version);
    });
  }
  return groups;
}

Unknown why_no_firmware(const Node& node) {
  if (node.firmware.missing()) return node.firmware.why_missing();
  return {Cause::not_in_file, "the file holds no firmware: save the fabric with 'ibwalk --firmware --json'"};
}

}  // namespace fabric_inspect::firmware
