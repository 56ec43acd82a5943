#include <fmt/format.h>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "firmware/groups.hpp"
#include "model/naming.hpp"
#include "model/reading.hpp"

namespace fabric_inspect::checks {
namespace {

Fault odd_firmware(const Fabric& fabric, NodeIndex index, const firmware::FirmwareGroup& group,
                   const firmware::VersionShare& share) {
  const firmware::VersionShare& usual = group.versions.front();
  const std::string versions = fmt::format("firmware {}, not {}", to_string(share.version), to_string(usual.version));
  return {.at = PortRef{index, 0},
          .summary = fmt::format("{} runs {}", distinct_label(fabric.nodes[index]), versions),
          .evidence = fmt::format("{} with PSID {} {} {}", counted(usual.nodes.size(), "other device"), group.psid,
                                  usual.nodes.size() == 1 ? "runs" : "run", to_string(usual.version)),
          .remedy = "bring them to one version; 'ibfw plan' finds the images and a safe order",
          .kind = {.many = fmt::format("{} devices ({}) run {}", group.model, group.psid, versions),
                   .has_one_cause = true}};
}

/// Other checks say why a device has no LID of its own, and other makers' devices are not asked.
bool was_asked_in_vain(const Reading<Firmware>& firmware) {
  const std::optional<Cause> cause = firmware.missing();
  return cause == Cause::no_answer || cause == Cause::bad_answer || cause == Cause::class_ignored;
}

/// Only a note: some models never answer, and would rule out a clean verdict for good.
Fault untold_firmware(const Node& node, NodeIndex index, Cause cause) {
  return {.severity = Severity::note,
          .at = PortRef{index, 0},
          .summary = distinct_label(node) + " does not tell its firmware",
          .evidence = fmt::format("so it was not compared: {}", explain(cause)),
          .remedy = "see 'ibfw query'",
          .kind = {"devices do not tell their firmware"}};
}

}  // namespace

Faults check_firmware_mixed(const CheckContext& context) {
  const Fabric& fabric = context.fabric;
  Faults faults;
  std::vector<firmware::Board> boards;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (!context.scope.covers({index, 0})) continue;
    const Reading<Firmware>& running = context.now.firmware(index);
    if (running) boards.push_back({index, running.get()});
    if (was_asked_in_vain(running)) faults.push_back(untold_firmware(node, index, *running.missing()));
  }
  for (const firmware::FirmwareGroup& group : firmware::group_boards(fabric.nodes, boards)) {
    if (!group.is_mixed()) continue;
    for (const firmware::VersionShare& share : std::span(group.versions).subspan(1)) {
      for (const NodeIndex index : share.nodes) faults.push_back(odd_firmware(fabric, index, group, share));
    }
  }
  return faults;
}

}  // namespace fabric_inspect::checks
