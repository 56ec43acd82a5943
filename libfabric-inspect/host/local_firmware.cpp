#include "host/local_firmware.hpp"

#include "host/local_nodes.hpp"
#include "model/devices.hpp"

namespace fabric_inspect::host {
namespace {

void add_firmware(Node& node, const LocalAdapter& adapter) {
  if (node.vendor_id != kMellanoxVendor) {
    node.firmware = Unknown{Cause::unsupported, "another vendor's device"};
  } else if (const auto version = parse_firmware_version(adapter.firmware_version.value_or(""))) {
    node.firmware = Firmware{.version = *version, .psid = adapter.board_id.value_or("")};
  } else {
    node.firmware = Unknown{Cause::bad_answer, "the driver gives no version in fw_ver"};
  }
}

}  // namespace

Fabric local_firmware(std::vector<LocalAdapter> adapters) {
  std::erase_if(adapters, [](const LocalAdapter& adapter) {
    return adapter.is_virtual_function || adapter.has_port(PortRole::smi);
  });
  Fabric fabric = fabric_of(adapters);
  for (std::size_t i = 0; i < adapters.size(); ++i) add_firmware(fabric.nodes[i], adapters[i]);
  return fabric;
}

}  // namespace fabric_inspect::host
