#include "survey/firmware.hpp"

#include <algorithm>
#include <limits>

#include "mad/general_info.hpp"
#include "model/devices.hpp"

namespace fabric_inspect {
namespace {

class FirmwareSurvey {
 public:
  FirmwareSurvey(mad::Scheduler& scheduler, const Fabric& fabric, const Progress& progress)
      : scheduler_(scheduler), progress_(progress), owners_(std::numeric_limits<std::uint16_t>::max()) {
    for (const Node& node : fabric.nodes) {
      for (const Lid lid : lids_of(node)) ++owners_[raw(lid)];
    }
  }

  void ask(Node& node) {
    node.firmware.reset();
    node.firmware_missing.reset();
    const std::vector<Lid> lids = lids_of(node);
    // The answer does not say who gave it, and another device's PSID would lead to another device's image.
    const auto lid = std::ranges::find_if(lids, [&](Lid each) { return owners_[raw(each)] == 1; });
    if (!is_mellanox_silicon(node.vendor_id.value_or(0), node.device_id.value_or(0))) {
      node.firmware_missing = {Cause::unsupported, "another vendor's device"};
    } else if (lid == lids.end()) {
      give_up(node, lids.empty() ? Cause::no_lid : Cause::duplicate_lid);
    } else {
      scheduler_.ask(node.id, {.attribute = mad::kGeneralInfo, .destination = {*lid}},
                     [this, &node](const mad::Answer& answer) { take(node, answer); });
    }
  }

 private:
  /// Each once, those of active ports first: a port keeps its LID while no subnet manager routes to it.
  static std::vector<Lid> lids_of(const Node& node) {
    std::vector<Lid> lids;
    for (const bool is_active : {true, false}) {
      for (const Port& port : node.ports) {
        const auto lid = port.address.lid;
        if (lid && (port.link.state == PortState::active) == is_active && std::ranges::count(lids, *lid) == 0) {
          lids.push_back(*lid);
        }
      }
    }
    return lids;
  }

  static void give_up(Node& node, Cause cause) { node.firmware_missing = {cause, std::string(explain(cause))}; }

  void take(Node& node, const mad::Answer& answer) {
    if (answer) {
      node.firmware = mad::decode_general_info(answer.data);
    } else {
      give_up(node, answer.cause());
    }
    if (progress_) progress_(++answers_, "devices asked for their firmware");
  }

  mad::Scheduler& scheduler_;
  const Progress& progress_;
  std::vector<unsigned> owners_;  // by LID
  std::size_t answers_ = 0;
};

}  // namespace

void survey_firmware(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes,
                     const Progress& progress) {
  FirmwareSurvey survey(scheduler, fabric, progress);
  for (const NodeIndex index : nodes) {
    if (fabric.nodes[index].kind != NodeKind::aggregation) survey.ask(fabric.nodes[index]);
  }
  scheduler.run_until_idle();
}

}  // namespace fabric_inspect
