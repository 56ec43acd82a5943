#include "host/local_firmware.hpp"

#include "model/devices.hpp"

namespace fabric_inspect {
namespace {

Node node_with_firmware(const LocalAdapter& adapter) {
  Node node{.id = {adapter.guid.value_or(Guid{})},
            .system_guid = adapter.system_guid,
            .device_id = adapter.device_id,
            .description = adapter.description,
            .mapped_name = adapter.name};
  for (const LocalPort& port : adapter.ports) node.ports.push_back({port.number, port.address, port.link});

  // Other drivers put other things into the same files. Only Mellanox's give a device id.
  if (!adapter.device_id && !adapter.name.starts_with("mlx")) {
    node.firmware_missing = {Cause::unsupported, "another vendor's device"};
    return node;
  }
  node.vendor_id = kMellanoxVendor;
  if (const auto version = parse_firmware_version(adapter.firmware_version.value_or(""))) {
    node.firmware = {.version = *version, .psid = adapter.board_id.value_or("")};
  } else {
    node.firmware_missing = {Cause::bad_answer, "the driver gives no version in fw_ver"};
  }
  return node;
}

}  // namespace

Fabric local_firmware(std::span<const LocalAdapter> adapters) {
  Fabric fabric{.source = Provenance::sysfs};
  for (const LocalAdapter& adapter : adapters) {
    if (!adapter.is_virtual_function) fabric.nodes.push_back(node_with_firmware(adapter));
  }
  sort_fabric(fabric);
  return fabric;
}

}  // namespace fabric_inspect
