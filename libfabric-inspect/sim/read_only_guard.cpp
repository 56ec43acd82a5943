#include <fmt/format.h>

#include <algorithm>

#include "sim/agents.hpp"
#include "sim/physical_layer.hpp"

namespace fabric_inspect::sim {

namespace {

bool any_is_set(mad::Bytes bytes, std::size_t offset, std::size_t size) {
  return std::ranges::max(bytes.subspan(offset, size)) != 0;
}

std::string_view harm_of_register_get(std::uint32_t id, mad::Bytes bytes) {
  constexpr std::uint32_t ppcnt = 0x5008, pddr = 0x5031, pphcr = 0x503E, mtmp = 0x900A, mcia = 0x9014;
  const bool is_of_all_ports = bytes[1] == 255 && (bytes[2] & 0x30) == 0;
  if (id == ppcnt && any_is_set(bytes, 4, 4)) return "PPCNT with its clear bit, or others beside it";
  if (id == ppcnt && ((bytes[3] & 0x3F) == 63 || is_of_all_ports)) return "PPCNT for all groups or all ports";
  if (id == pddr && bytes[7] == 9) return "PDDR's page of latched flags";
  if (id == pphcr && (bytes[3] & 1) != 0) return "PPHCR with its write bit";
  if (id == mtmp && any_is_set(bytes, 8, 12)) return "MTMP with a reset, a switch or a limit";
  if (id == mcia) return "MCIA, which can lock a page, write a password and read latched flags";
  return any_is_set(bytes, 8, bytes.size() - 8) ? "a register with more than its index fields" : "";
}

std::string_view harm_of_cable_info(Subnet& subnet, PortRef port, mad::Bytes bytes) {
  const Node& node = subnet.truth().node(port);
  if (std::ranges::any_of(node.ports, [](const Port& each) { return each.link->speeds_supported.has(Speed::ndr); })) {
    return "CableInfo to an NDR or XDR device";
  }
  if (any_is_set(bytes, 4, 2) || any_is_set(bytes, 8, 8)) return "CableInfo with a password";
  const auto first = mad::get(bytes, mad::bytes_at(2, 2)), end = first + mad::get(bytes, mad::bytes_at(6, 2));
  const std::optional<Module>& module =
      node.find_port(port.port) != nullptr ? subnet.physical().module(port) : std::nullopt;
  const bool meets_flags =
      module && module->is_cmis ? (first <= 11 && end > 8) || (end > 128 && bytes[1] > 2) : first <= 21 && end > 3;
  return meets_flags ? "a read of a module's latched flags" : "";
}

std::string_view harm_of(Subnet& subnet, const mad::Mad& request, PortRef entry) {
  constexpr std::uint16_t diagnostic_data = 0x78, configuration_space = 0x50;
  if (mad::get(request, mad::header::kMethod) != mad::kGet) return "a method other than Get";
  const mad::Attribute attribute{mad::get<mad::Class>(request, mad::header::kClass),
                                 mad::get<std::uint16_t>(request, mad::header::kAttribute)};
  const auto modifier = mad::get<std::uint32_t>(request, mad::header::kModifier);
  if (attribute == mad::Attribute{mad::Class::vendor, diagnostic_data}) return "DiagnosticData";
  if (attribute == mad::Attribute{mad::Class::vendor, configuration_space}) return "access to the configuration space";
  if (attribute == mad::kRegisterGet) return harm_of_register_get(modifier, mad::Bytes(request).subspan(36));
  if (attribute.id != mad::kCableInfo.id) return "";
  return harm_of_cable_info(subnet, {entry.node, static_cast<PortNumber>(modifier)},
                            mad::Bytes(request).subspan(64, 64));
}

}  // namespace

void insist_on_harmless(Subnet& subnet, const mad::Mad& request, PortRef entry) {
  const std::string_view harm = harm_of(subnet, request, entry);
  if (!harm.empty())
    throw std::logic_error(fmt::format("a request could change {}: {}", subnet.truth().node(entry).label(), harm));
}

}  // namespace fabric_inspect::sim
