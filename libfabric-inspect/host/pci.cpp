#include "host/pci.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

#include "base/text.hpp"

namespace fabric_inspect::host {

namespace {

/// The addresses from the root port down to the device itself.
using PciPath = std::vector<std::string>;

PciPath path_to(const std::string& device) {
  std::error_code error;
  PciPath path;
  for (const std::filesystem::path& part : std::filesystem::canonical(device, error)) {
    const std::string name = part.string();
    if (std::ranges::count(name, ':') == 2 && name.find('.') != std::string::npos) path.push_back(name);
  }
  return path;
}

/// Walks the extended capabilities, which begin at byte 256.
std::optional<bool> read_acs_redirection(const std::string& device) {
  constexpr std::size_t first_capability = 0x100, most_capabilities = 64, control_offset = 6;
  constexpr unsigned acs_id = 0x000D, redirect_requests_or_completions = 0x0C;
  const std::string config = read_bytes(device + "/config").value_or("");
  if (config.size() <= first_capability) return std::nullopt;
  const auto word_at = [&](std::size_t at) {
    return at + 2 > config.size() ? 0U
                                  : static_cast<std::uint8_t>(config[at]) |
                                        static_cast<unsigned>(static_cast<std::uint8_t>(config[at + 1])) << 8;
  };
  std::size_t at = first_capability;
  for (std::size_t seen = 0; at >= first_capability && seen < most_capabilities; ++seen, at = word_at(at + 2) >> 4) {
    if (word_at(at) == acs_id) return (word_at(at + control_offset) & redirect_requests_or_completions) != 0;
  }
  return false;
}

/// Below the switch that the two share, if they share one.
void add_bridges_between(const PciPath& a, const PciPath& b, std::set<std::string>& bridges) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.begin() || in_a == a.end() || in_b == b.end()) return;
  bridges.insert(in_a, a.end() - 1);
  bridges.insert(in_b, b.end() - 1);
}

bool lacks_rdma_device(const std::string& device, const std::string& address, std::span<const LocalAdapter> adapters) {
  const bool is_for_a_guest = link_target_name(device + "/driver") == "vfio-pci" || folder_exists(device + "/physfn");
  return !is_for_a_guest && list_folder(device + "/infiniband").empty() &&
         std::ranges::count(adapters, address, &LocalAdapter::pci_address) == 0;
}

}  // namespace

double PcieLink::bytes_per_second() const {
  // 8b/10b through 5 GT/s, then 128b/130b; from 64 GT/s on there is no line code.
  const double share = gigatransfers <= 5 ? 0.8 : gigatransfers <= 32 ? 128.0 / 130 : 1;
  return gigatransfers * share * lanes * 1e9 / 8;
}

std::string to_string(PcieLink link) { return fmt::format("{:g} GT/s x{}", link.gigatransfers, link.lanes); }

/// From "16.0 GT/s PCIe" and "16".
std::optional<PcieLink> read_pcie_link(const LocalAdapter& adapter, std::string_view which) {
  const std::string start = fmt::format("{}/device/{}_link_", adapter.path, which);
  const std::string speed = read_attribute(start + "speed").value_or("");
  PcieLink link{.lanes = parse_number<unsigned>(read_attribute(start + "width").value_or("")).value_or(0)};
  std::from_chars(speed.data(), speed.data() + speed.size(), link.gigatransfers);
  if (adapter.is_virtual_function || !(link.gigatransfers > 0) || link.lanes == 0 || link.lanes > 32)
    return std::nullopt;
  return link;
}

std::optional<PciBus> read_pci_bus(const std::string& sysfs, std::span<const LocalAdapter> adapters) {
  const std::string folder = sysfs + "/bus/pci/devices/";
  if (!folder_exists(folder)) return std::nullopt;
  PciBus bus;
  std::vector<PciPath> gpus;
  for (const std::string& address : list_folder(folder)) {
    const std::string kind = read_attribute(folder + address + "/class").value_or("");
    if (kind.starts_with("0x0207") || kind.starts_with("0x0c06")) {
      bus.controllers.push_back(printable(address));
      if (lacks_rdma_device(folder + address, address, adapters)) bus.without_device.push_back(printable(address));
    }
    // "3D controller": cards that drive a screen are of another class.
    if (kind.starts_with("0x0302") && read_attribute(folder + address + "/vendor") == "0x10de")
      gpus.push_back(path_to(folder + address));
  }
  bus.nvidia_gpus = static_cast<unsigned>(gpus.size());
  // An adapter that does not tell its address may be any of them.
  const auto unplaced = std::ranges::count_if(adapters, [](const LocalAdapter& each) { return !each.pci_address; });
  if (std::ssize(bus.without_device) <= unplaced) bus.without_device.clear();

  std::set<std::string> bridges;
  for (const LocalAdapter& adapter : adapters) {
    if (gpus.empty() || std::ranges::none_of(adapter.ports, [](const LocalPort& port) {
          return port.carries_data() && port.link.has_link();
        }))
      continue;
    const PciPath path = path_to(adapter.path + "/device");
    for (const PciPath& gpu : gpus) add_bridges_between(path, gpu, bridges);
  }
  for (const std::string& address : bridges)
    bus.peer_bridges.push_back({printable(address), read_acs_redirection(folder + address)});
  return bus;
}

}  // namespace fabric_inspect::host
