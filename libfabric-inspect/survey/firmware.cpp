#include "survey/firmware.hpp"

#include "mad/general_info.hpp"
#include "model/devices.hpp"
#include "model/shared_lids.hpp"

namespace fabric_inspect::survey {
namespace {

Unknown explained(Cause cause) { return {cause, std::string(explain(cause))}; }

}  // namespace

std::variant<mad::Request, Unknown> firmware_request(const Node& node, const SharedLids& shared) {
  if (!is_mellanox_silicon(node.vendor_id.value_or(0), node.device_id.value_or(0))) {
    return Unknown{Cause::unsupported, "another vendor's device"};
  }
  // Active ports first: a port keeps its LID while no subnet manager routes to it.
  for (const bool is_active : {true, false}) {
    for (const Port& port : node.ports) {
      const auto lid = port.address.lid;
      // The answer does not say who gave it, and another device's PSID would lead to another device's image.
      if (!lid || shared.contains(*lid) || (port.link.state == PortState::active) != is_active) continue;
      return mad::Request{.attribute = mad::kGeneralInfo, .destination = {*lid}, .addressee = port.address.port_guid};
    }
  }
  return explained(node.lid() ? Cause::duplicate_lid : Cause::no_lid);
}

void take_firmware(Node& node, const mad::Answer& answer) {
  node.firmware = answer ? std::optional(mad::decode_general_info(answer.data)) : std::nullopt;
  node.firmware_missing = answer ? std::nullopt : std::optional(explained(answer.cause()));
}

void survey_firmware(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes,
                     const Progress& progress) {
  const SharedLids shared(fabric);
  std::size_t answers = 0;
  for (const NodeIndex index : nodes) {
    Node& node = fabric.nodes[index];
    if (node.kind == NodeKind::aggregation) continue;
    const auto request = firmware_request(node, shared);
    if (const auto* obstacle = std::get_if<Unknown>(&request)) {
      node.firmware.reset();
      node.firmware_missing = *obstacle;
      continue;
    }
    scheduler.ask(node.id, std::get<mad::Request>(request), [&](const mad::Answer& answer) {
      take_firmware(node, answer);
      if (progress) progress(++answers, "devices asked for their firmware");
    });
  }
  scheduler.run_until_idle();
}

}  // namespace fabric_inspect::survey
