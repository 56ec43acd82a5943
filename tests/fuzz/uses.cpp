// A reader that lets nonsense through seldom fails itself: what trusts its result does.
#include <algorithm>
#include <sstream>

#include "checks/diagnosis_json.hpp"
#include "checks/fabric/fabric_checks.hpp"
#include "diff/changes_json.hpp"
#include "diff/diff.hpp"
#include "exports/exports.hpp"
#include "firmware/burn/burn_json.hpp"
#include "firmware/burn/burn_script.hpp"
#include "fuzz/harness.hpp"
#include "metrics/exporter.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "saved/snapshot.hpp"
#include "support/sim_rig.hpp"
#include "topology/selection.hpp"
#include "tui/batch.hpp"

namespace fabric_inspect::fuzz {
namespace {

void save_and_open(const Fabric& fabric) try {
  const std::string saved = test::snapshot_of(fabric);
  require(test::snapshot_of(saved::read_snapshot(json::Document(saved, "it"))) == saved,
          "a snapshot reads back as it was");
} catch (const InputError& error) {
  require(false, std::string("our own snapshot opens, but ") + error.what());
}

void export_all(std::ostream& out, const Fabric& fabric) {
  const topology::Tiers tiers = topology::infer_tiers(fabric);
  exports::write_cable_list(out, fabric, tiers);
  const checks::Diagnosis diagnosis = checks::diagnose(fabric);
  const checks::FaultMap faults(fabric, diagnosis);
  exports::write_dot(out, fabric, tiers, diagnosis, faults);
  saved::write_ibnetdiscover(out, fabric);
  allowing_refusal([&] { exports::write_slurm_topology(out, fabric, tiers); });
  std::ostringstream page;
  exports::write_html(page, fabric, tiers, diagnosis, faults, {});
}

void compare(std::ostream& out, const Fabric& fabric) {
  const auto is_unseen = [](const diff::Change& change) { return change.kind == diff::ChangeKind::not_seen; };
  require(std::ranges::all_of(diff::diff_fabrics(fabric, fabric, {.lids = true}), is_unseen), "a fabric equals itself");
  diff::write_comparison(out, {diff::diff_fabrics(small_fabric(), fabric, {.lids = true})});
  diff::write_comparison(out, {diff::diff_fabrics(fabric, small_fabric())});
}

void examine(std::ostream& out, const Fabric& fabric) {
  checks::write_diagnosis(out, checks::diagnose(fabric, &small_fabric()));
  allowing_refusal([&] {
    const topology::Selector job{.hosts = {"node1", "node3", "node4"}};
    checks::write_diagnosis(out, checks::diagnose(fabric, nullptr, {job}));
    Fabric part = fabric;
    topology::narrow(part, topology::select_part(fabric, job));
    save_and_open(part);
  });
}

void plan_an_update(std::ostream& out, const Fabric& fabric) {
  std::vector<NodeIndex> devices;
  std::vector<FirmwareImage> images;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.is_switch() || node.kind == NodeKind::adapter) devices.push_back(index);
    if (!node.firmware) continue;
    FirmwareVersion newer = node.firmware->version;
    ++newer.minor;
    images.push_back({"new.bin", {}, "0", ImageFormat::fs4, {}, {}, newer, node.firmware->psid});
  }
  allowing_refusal([&] {
    const firmware::BurnPlan plan =
        firmware::plan_burns(fabric, devices, images, {.allow_gaps = true, .limits = {.search_steps = 1000}});
    firmware::write_plan_json(out, plan);
    std::ostringstream script;
    firmware::write_burn_script(script, plan, {"/images"});
  });
}

}  // namespace

void use_fabric(const Fabric& fabric) {
  std::ostringstream out;
  save_and_open(fabric);
  export_all(out, fabric);
  compare(out, fabric);
  examine(out, fabric);
  plan_an_update(out, fabric);
}

void use_frames(std::vector<monitor::Frame> frames, bool is_live) {
  std::ostringstream out;
  metrics::Exporter exporter({.interval = std::chrono::seconds(1)}, {});
  metrics::Exposition exposition([&](std::string_view text) { out << text; });
  tui::SceneBuilder builder;
  std::shared_ptr<const tui::Scene> scene;
  for (monitor::Frame& frame : frames) {
    monitor::write_frame(out, frame);
    if (is_live) exporter.write(exposition, frame.sweep);
    scene = builder.add(std::move(frame));
  }
  std::ostringstream screen;
  if (scene) tui::print_scene(screen, *scene, values_of<tui::View>(), tui::Unit::bits);
  require_printable(screen.str());
}

}  // namespace fabric_inspect::fuzz
