#include "saved/snapshot.hpp"
#include "saved/snapshot_routing.hpp"

namespace fabric_inspect::saved {
namespace {

/// Port 0 is a switch itself.
PortRef resolve(const Fabric& fabric, const json::Value& reference) {
  const auto index = fabric.find(reference.identity());
  if (!index) reference.reject(kNamesNoNode);
  const PortRef ref{*index, reference["port"].as<PortNumber>()};
  const bool is_switch_itself = ref.port == 0 && fabric.node(ref).is_switch();
  if (!is_switch_itself && fabric.node(ref).find_port(ref.port) == nullptr) reference.reject(kNamesNoPort);
  return ref;
}

}  // namespace

Fabric read_snapshot_members(const json::Value& object, SnapshotNodes nodes) {
  Fabric fabric{.source = object["source"].as<Provenance>(), .taken_at = object.maybe<WallTime>("taken_at")};
  std::move(nodes).move_to(fabric, object["nodes"]);
  fabric.service_levels = read_service_levels(object);

  if (const auto origin = object.find("origin")) fabric.origin = resolve(fabric, *origin);
  for (const json::Value& gap : object["gaps"].items()) {
    fabric.gaps.push_back({gap.find("guid") ? std::optional(resolve(fabric, gap)) : std::nullopt,
                           gap["cause"].as<Cause>(), gap.maybe<std::string>("detail").value_or("")});
  }
  if (object.find("subnet_managers")) fabric.managers.emplace();
  for (const json::Value& manager : object.items_of("subnet_managers")) {
    fabric.managers->push_back({resolve(fabric, manager), manager.maybe<ManagerState>("state"),
                                manager.maybe<std::uint8_t>("priority"),
                                manager.maybe<std::uint32_t>("activity_count")});
  }
  if (object.maybe<bool>("complete") == false && fabric.is_complete()) {
    fabric.gaps.push_back({std::nullopt, Cause::not_in_file, "the snapshot says that it is partial, but not where"});
  }
  return fabric;
}

Fabric read_snapshot(const json::Document& document, SnapshotNodes nodes) {
  return read_snapshot_members(document.root_of("snapshot", kSnapshotVersion), std::move(nodes));
}

}  // namespace fabric_inspect::saved
