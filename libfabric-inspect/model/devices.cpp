#include "model/devices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fabric_inspect {
namespace {

constexpr auto kModels = std::to_array<DeviceModel>({
    {0x5A44, 0x5A44, "InfiniHost"},
    {0x5E8C, 0x5E8C, "InfiniHost III Lx"},
    {0x6274, 0x6274, "InfiniHost III Lx"},
    {0x6278, 0x6278, "InfiniHost III Ex"},
    {0x6282, 0x6282, "InfiniHost III Ex"},
    {0x6340, 0x6340, "ConnectX", 0x190},
    {0x634A, 0x634A, "ConnectX", 0x190},
    {0x6732, 0x6732, "ConnectX", 0x190},
    {0x673C, 0x673C, "ConnectX-2", 0x190},
    {0x6746, 0x6746, "ConnectX-2", 0x190},
    {0x6778, 0x6778, "ConnectX-2", 0x190},
    {0x1003, 0x1003, "ConnectX-3", 0x1F5},
    {0x1007, 0x1007, "ConnectX-3 Pro", 0x1F7},
    {0x1011, 0x1011, "Connect-IB", 0x1FF},
    {0x1013, 0x1013, "ConnectX-4", 0x209},
    {0x1015, 0x1015, "ConnectX-4 Lx", 0x20B},
    {0x1017, 0x1017, "ConnectX-5", 0x20D},
    {0x1019, 0x1019, "ConnectX-5 Ex", 0x20D},
    {0x101B, 0x101B, "ConnectX-6", 0x20F},
    {0x101D, 0x101D, "ConnectX-6 Dx", 0x212},
    {0x101F, 0x101F, "ConnectX-6 Lx", 0x216},
    {0x1021, 0x1021, "ConnectX-7", 0x218},
    {0x1023, 0x1023, "ConnectX-8", 0x21E},
    {0x1025, 0x1025, "ConnectX-9", 0x224},
    {0xA2D0, 0xA2D2, "BlueField", 0x211},
    {0xA2D4, 0xA2D6, "BlueField-2", 0x214},
    {0xA2D7, 0xA2D9, "BlueField-3 Lx", 0x21A},
    {0xA2DA, 0xA2DC, "BlueField-3", 0x21C},
    {0xA2DF, 0xA2DF, "BlueField-4"},
    {0xB924, 0xB924, "InfiniScale III"},
    {0xBD34, 0xBD36, "InfiniScale IV", 0x1B3},
    {0xC738, 0xC73B, "SwitchX", 0x245},
    {0xCB20, 0xCB20, "Switch-IB", 0x247},
    {kSwitchRouterDevice, kSwitchRouterDevice, "router in a switch"},
    {0xCF08, 0xCF08, "Switch-IB 2", 0x24B},
    {kAggregationNodeDevice, kAggregationNodeDevice, "SHARP aggregation node"},
    {0xD2F0, 0xD2F0, "Quantum", 0x24D},
    {0xD2F2, 0xD2F2, "Quantum-2", 0x257},
    {0xD2F4, 0xD2F4, "Quantum-3", 0x25B},
    {0xD2F6, 0xD2F6, "Quantum-3 CPO", 0x25D},
});

/// Bull gives Mellanox's chips ids of its own. The sources name only their families.
constexpr auto kBullModels = std::to_array<DeviceModel>({
    {0x1B02, 0x1B02, "Bull SwitchX"},
    {0x1B33, 0x1B41, "Bull ConnectX-3"},
    {0x1B50, 0x1B50, "Bull SwitchX"},
    {0x1B60, 0x1B73, "Bull ConnectX-3"},
    {0x1B83, 0x1B94, "Bull Connect-IB"},
    {0x1BA0, 0x1BA0, "Bull Switch-IB"},
    {0x1BB4, 0x1BC4, "Bull ConnectX-4"},
    {0x1BD0, 0x1BD5, "Bull Switch-IB"},
});

const DeviceModel* find_among(std::span<const DeviceModel> models, std::uint16_t device_id) {
  const auto found = std::ranges::find_if(
      models, [&](const DeviceModel& model) { return model.first_id <= device_id && device_id <= model.last_id; });
  return found == models.end() ? nullptr : &*found;
}

/// Intel, PathScale and IBM.
constexpr std::array<std::uint32_t, 3> kOtherSilicon{0x00D0B7, 0x001175, 0x005076};

}  // namespace

std::span<const DeviceModel> device_models() { return kModels; }

const DeviceModel* find_model(std::uint32_t vendor_id, std::uint16_t device_id) {
  return std::ranges::count(kOtherSilicon, vendor_id) != 0 ? nullptr : find_among(kModels, device_id);
}

std::string model_name(std::uint32_t vendor_id, std::uint16_t device_id) {
  const DeviceModel* model = find_model(vendor_id, device_id);
  if (model == nullptr && vendor_id == kBullVendor) model = find_among(kBullModels, device_id);
  return model != nullptr ? std::string(model->name) : fmt::format("{:#06x}", device_id);
}

bool is_mellanox_silicon(std::uint32_t vendor_id, std::uint16_t device_id) {
  const bool is_of_bull = vendor_id == kBullVendor && device_id >= 0x1B02 && device_id <= 0x1BF0;
  return vendor_id == kMellanoxVendor || is_of_bull || find_model(vendor_id, device_id) != nullptr;
}

}  // namespace fabric_inspect
