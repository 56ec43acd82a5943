#include "survey/firmware.hpp"

#include "mad/general_info.hpp"
#include "model/devices.hpp"

namespace fabric_inspect {
namespace {

std::string explain_missing_firmware(Cause cause) {
  switch (cause) {
    case Cause::unsupported: return "the device does not support the query";
    case Cause::no_answer: return "no answer: a vendor key, a partition, a missing route or a hung device";
    case Cause::class_ignored:
      return "not asked, because the first few dozen devices all ignored the query: a vendor key, or limited "
             "membership of the default partition";
    default: return "the device gave no usable answer";
  }
}

std::optional<Unknown> obstacle_to_query(const Node& node) {
  if (!is_mellanox_silicon(node.vendor_id.value_or(0), node.device_id.value_or(0))) {
    return Unknown{Cause::unsupported, "another vendor's device"};
  }
  if (!node.lid()) return Unknown{Cause::no_lid, "the device has no LID: no subnet manager has configured it"};
  return std::nullopt;
}

}  // namespace

void survey_firmware(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes,
                     const Progress& progress) {
  std::size_t done = 0;
  for (const NodeIndex index : nodes) {
    Node& node = fabric.nodes[index];
    if (node.kind == NodeKind::aggregation) continue;
    node.firmware.reset();
    node.firmware_missing = obstacle_to_query(node);
    if (node.firmware_missing) continue;
    scheduler.ask(node.id, {.attribute = mad::kGeneralInfo, .destination = {*node.lid()}},
                  [&](const mad::Answer& answer) {
                    if (answer) {
                      node.firmware = mad::decode_general_info(answer.data);
                    } else {
                      node.firmware_missing = {answer.cause(), explain_missing_firmware(answer.cause())};
                    }
                    if (progress) progress(++done, "devices asked for their firmware");
                  });
  }
  scheduler.run_until_idle();
}

}  // namespace fabric_inspect
