#include "verbs/port.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "verbs/failure.hpp"

namespace fabric_inspect::verbs {
namespace {

std::string list_ports(const std::vector<DevicePort>& ports, auto describe) {
  std::vector<std::string> texts(ports.size());
  std::ranges::transform(ports, texts.begin(), describe);
  return texts.empty() ? "none" : join(texts);
}

[[noreturn]] void explain_inactive(const std::vector<DevicePort>& ports, const std::string& host) {
  const std::string states = list_ports(ports, [](const DevicePort& port) {
    return fmt::format("{} is {}", to_string(port.name), port.state ? word(*port.state) : "in an unknown state");
  });
  const bool has_link = std::ranges::any_of(ports, [](const DevicePort& port) { return port.state > PortState::down; });
  throw Failure(Trouble::port_not_active, fmt::format("port not active on {}: {}", host, states),
                has_link ? "the link is up, but no subnet manager has configured it: check that one runs, with sminfo"
                         : "check the cable and the switch's port, and for RoCE that the network interface is up");
}

}  // namespace

GidBits GidBits::from_bytes(const std::uint8_t* sixteen) {
  GidBits bits;
  for (int i = 0; i < 8; ++i) {
    bits.prefix = bits.prefix << 8 | sixteen[i];
    bits.interface_id = bits.interface_id << 8 | sixteen[8 + i];
  }
  return bits;
}

void GidBits::to_bytes(std::uint8_t* sixteen) const {
  for (int i = 0; i < 8; ++i) {
    sixteen[i] = static_cast<std::uint8_t>(prefix >> (56 - 8 * i));
    sixteen[8 + i] = static_cast<std::uint8_t>(interface_id >> (56 - 8 * i));
  }
}

std::string to_string(GidBits bits) {
  std::array<std::uint8_t, 16> bytes{};
  bits.to_bytes(bytes.data());
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(bits.is_ipv4() ? AF_INET : AF_INET6, &bytes[bits.is_ipv4() ? 12 : 0], text.data(), text.size());
  return text.data();
}

std::string to_string(const PortName& name) { return fmt::format("{}:{}", name.device, name.number); }

std::vector<DevicePort> usable_ports(std::vector<DevicePort> ports, const PortWish& wish, const std::string& host) {
  const std::string all = list_ports(ports, [](const DevicePort& port) { return to_string(port.name); });
  std::erase_if(ports, [&](const DevicePort& port) {
    return (wish.device && wish.device != port.name.device) || (wish.number && wish.number != port.name.number);
  });
  if (ports.empty()) {
    throw Failure(Trouble::no_device,
                  fmt::format("no verbs device{}{} on {}", wish.device ? " " + *wish.device : "",
                              wish.number ? fmt::format(" with a port {}", *wish.number) : "", host),
                  "it offers " + all);
  }
  if (std::ranges::none_of(ports, &DevicePort::is_active)) explain_inactive(ports, host);
  std::erase_if(ports, [](const DevicePort& port) { return !port.is_active(); });
  if (!wish.gid_index) return ports;

  std::vector<std::string> known;
  for (const Gid& gid : ports.front().gids) {
    known.push_back(fmt::format("{} ({}, {})", gid.index, to_string(gid.bits), word(gid.type)));
  }
  const std::string hint =
      fmt::format("{} has {}", to_string(ports.front().name), known.empty() ? "none" : join(known));
  for (DevicePort& port : ports) std::erase_if(port.gids, [&](const Gid& gid) { return gid.index != wish.gid_index; });
  std::erase_if(ports, [](const DevicePort& port) { return port.gids.empty(); });
  if (!ports.empty()) return ports;
  throw Failure(Trouble::no_device, fmt::format("no GID at index {} on {}", *wish.gid_index, host), hint);
}

}  // namespace fabric_inspect::verbs
