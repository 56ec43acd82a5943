#include "saved/ibdiagnet/device_sections.hpp"

#include <algorithm>

#include "saved/limits.hpp"

namespace fabric_inspect::saved {

namespace {

std::optional<FirmwareVersion> version_under(TableRow& row, std::string_view prefix) {
  const auto part = [&](std::string_view name) { return row.number<std::uint32_t>(std::string(prefix).append(name)); };
  const auto major = part("major"), minor = part("minor"), subminor = part("subminor");
  if (!major || !minor || !subminor || (major == 0U && minor == 0U && subminor == 0U)) return std::nullopt;
  return FirmwareVersion{*major, *minor, *subminor};
}

}  // namespace

std::vector<SectionReader> DeviceSections::readers() {
  const auto firmware = [this](bool is_fallback) {
    return each_row([this, is_fallback](TableRow& row, std::size_t) { return add_firmware(row, is_fallback); });
  };
  return {{"SM_INFO", each_port([this](TableRow& row, PortKey key) { add_manager(row, key); })},
          {"PKEY", each_port([this](TableRow& row, PortKey key) { add_key(row, key); })},
          {"NODES_INFO", firmware(false)},
          {"GENERAL_INFO_SMP", firmware(true)}};
}

void DeviceSections::add_manager(TableRow& row, PortKey key) {
  const std::optional<std::uint8_t> state = row.number<std::uint8_t>("smstate");
  has_doubtful_managers_ = has_doubtful_managers_ || !state || state > 3;
  managers_[key] = {.state = static_cast<ManagerState>(state.value_or(0) & 3U),
                    .priority = row.number<std::uint8_t>("priority"),
                    .activity_count = row.number<std::uint32_t>("actcount")};
  check_saved_limit(file_, managers_.size(), kMostSavedNodes, "nodes");
}

bool DeviceSections::add_firmware(TableRow& row, bool is_fallback) {
  const std::optional<Guid> guid = row.guid("nodeguid");
  if (!guid) return false;
  // Newer devices leave the short fields at 0, and the oldest have only those.
  std::optional<FirmwareVersion> version = version_under(row, "fwinfoextended");
  if (!version) version = version_under(row, "fwinfo");
  if (!version || (is_fallback && firmware_.contains(*guid))) return true;
  const auto bcd = [&](std::string_view key) { return row.number<std::uint32_t>(key).value_or(0); };
  const std::string psid = row.text("fwinfopsid");
  firmware_[*guid] = {.version = *version,
                      .psid = psid == "UNKNOWN" ? "" : psid,
                      .date = date_from_bcd(bcd("fwinfoyear"), bcd("fwinfomonth"), bcd("fwinfoday")),
                      .uptime_seconds = row.number<std::uint32_t>("hwinfouptime"),
                      .hardware_revision = row.number<std::uint16_t>("hwinfodevicehwrevision")};
  check_saved_limit(file_, firmware_.size(), kMostSavedNodes, "nodes");
  return true;
}

void DeviceSections::add_key(TableRow& row, PortKey port) {
  const auto key = row.number<std::uint16_t>("pkey");
  const auto membership = row.number<std::uint8_t>("membership");
  has_doubtful_keys_ = has_doubtful_keys_ || !key || row.is_damaged();
  if (!key || partition_of(PartitionKey{*key}) == 0) return;
  const auto slot = [&](std::string_view name) -> std::uint32_t { return row.number<std::uint16_t>(name).value_or(0); };
  check_saved_limit(file_, keys_.size() + 1, kMostSavedPorts, "P_Keys");
  keys_.push_back({port, row.guid("portguid"), slot("blocknum") << 16 | slot("index"),
                   static_cast<PartitionKey>(*key | (membership > 0 ? kFullMember : 0))});
}

void DeviceSections::attach(Fabric& fabric, const PortFinder& finder, const SectionsRead& read) {
  // A lost row would read as a subnet without a master, or a host without a partition.
  if (read.whole.contains("SM_INFO") && !has_doubtful_managers_) attach_managers(fabric, finder);
  if (read.whole.contains("PKEY") && !has_doubtful_keys_) attach_partitions(fabric);
  if (!firmware_.empty()) attach_firmware(fabric);
}

void DeviceSections::attach_managers(Fabric& fabric, const PortFinder& finder) const {
  std::map<PortRef, SubnetManager> found;
  for (const auto& [key, manager] : managers_) {
    std::optional<PortRef> at = finder.find(key.node.guid, 0);
    if (at && !fabric.node(*at).is_switch()) at = key.port == 0 ? std::nullopt : finder.find(key.node.guid, key.port);
    if (!at) return;
    (found[*at] = manager).at = *at;
  }
  fabric.managers.emplace();
  for (const auto& each : found) fabric.managers->push_back(each.second);
}

void DeviceSections::attach_firmware(Fabric& fabric) const {
  for (Node& node : fabric.nodes) {
    if (node.is_inside_a_switch()) continue;
    if (const auto found = firmware_.find(node.id.guid); found != firmware_.end()) {
      node.firmware = found->second;
    } else if (node.vendor_id && !is_mellanox_silicon(*node.vendor_id, node.device_id.value_or(0))) {
      node.firmware = Unknown{Cause::unsupported, "another vendor's device"};
    } else {
      node.firmware = Cause::not_in_file;
    }
  }
}

void DeviceSections::attach_partitions(Fabric& fabric) {
  std::ranges::stable_sort(keys_, {}, &KeySlot::place);
  std::map<PortRef, std::vector<PartitionKey>> by_port;
  for (const KeySlot& slot : keys_) {
    const std::optional<NodeIndex> index = fabric.find(slot.port.node);
    if (!index || fabric.nodes[*index].is_switch()) continue;
    // LocalPortNum may be the port by which ibdiagnet reached the node, so the port's GUID counts first.
    const std::span<const Port> ports = fabric.nodes[*index].ports;
    const Port* numbered = fabric.nodes[*index].find_port(slot.port.port);
    const auto owner =
        std::ranges::find_if(ports, [&](const Port& port) { return port.address->port_guid == slot.port_guid; });
    const bool is_other = slot.port_guid && owner != ports.end() &&
                          (numbered == nullptr || numbered->address->port_guid != slot.port_guid);
    if (is_other || numbered != nullptr)
      by_port[{*index, is_other ? owner->number : numbered->number}].push_back(slot.key);
  }
  for (auto& [at, keys] : by_port) fabric.port(at).extras.edit().partitions = std::move(keys);
}

}  // namespace fabric_inspect::saved
