#include <algorithm>
#include <numeric>
#include <utility>

#include "sim/agents.hpp"
#include "sim/physical_layer.hpp"
#include "sim/register_bytes.hpp"

namespace fabric_inspect::sim {

namespace {

void put_checksum(RegisterBytes& page, unsigned first, unsigned at) {
  page.bytes[at] = static_cast<std::uint8_t>(std::accumulate(page.bytes.begin() + first, page.bytes.begin() + at, 0U));
}

void put_sff_monitors(const Module& module, bool is_lit, RegisterBytes& page) {
  page.number(22, 2, module.celsius * 256);
  page.number(26, 2, module.volts * 10'000);
  for (unsigned lane = 0; lane < 4; ++lane) {
    page.number(34 + 2 * lane, 2, is_lit ? module.lanes[lane].rx_microwatts * 10 : 0);
    page.number(42 + 2 * lane, 2, module.lanes[lane].bias_milliamperes * 500);
    page.number(50 + 2 * lane, 2, module.lanes[lane].tx_microwatts * 10);
  }
}

void put_sff_identity(const Module& module, RegisterBytes& page) {
  constexpr std::uint8_t mpo = 0x0C, not_separable = 0x23;
  page.bytes[128] = page.bytes[0];
  page.bytes[130] = module.kind == ModuleKind::transceiver ? mpo : not_separable;
  page.number(146, 1, module.kind == ModuleKind::transceiver ? 50 : module.metres);
  page.bits(147, 7, 4, module.is_optical() ? 0 : 10);
  page.text(148, 16, module.vendor, ' ');
  page.number(165, 3, kMellanoxVendor);
  page.text(168, 16, module.part, ' ');
  page.text(184, 2, "A3");
  page.number(186, 2, module.is_optical() ? 850 * 20 : 0x0406);  // of copper, its loss at two frequencies
  page.text(196, 16, module.serial, ' ');
  page.text(212, 8, "240318", ' ');
  page.bytes[220] = module.is_optical() ? 0x3C : 0;  // what it measures
  put_checksum(page, 128, 191);
  put_checksum(page, 192, 223);
}

void put_sff_limits(RegisterBytes& page) {
  const auto put_limits = [&](unsigned offset, const Module::Limits& limits, double steps) {
    for (const unsigned which : {3, 0, 2, 1}) page.number(std::exchange(offset, offset + 2), 2, limits[which] * steps);
  };
  put_limits(128, Module::kCelsius, 256);
  put_limits(144, Module::kVolts, 10'000);
  put_limits(176, Module::kRxMicrowatts, 10);
  put_limits(184, Module::kBiasMilliamperes, 500);
  put_limits(192, Module::kTxMicrowatts, 10);
}

/// The low memory, and that page above it. Of a CMIS module, only what says that it is one.
RegisterBytes memory_of(const Module& module, unsigned number, bool is_lit) {
  RegisterBytes page;
  page.bytes[0] = module.is_cmis ? 0x1E : 0x11;
  if (module.is_cmis) return page;
  page.bits(2, 2, 2, module.is_optical() ? 0 : 1);
  if (module.is_optical()) put_sff_monitors(module, is_lit, page);
  if (number == 0 || !module.is_optical()) put_sff_identity(module, page);
  if (number == 3 && module.is_optical()) put_sff_limits(page);
  return page;
}

}  // namespace

Status answer_smp_capabilities(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  const std::optional<bool> announces = subnet.physical().chassis(question.entry.node).announces_cable_info;
  const std::uint32_t of_routing = routing_capabilities(subnet.truth().node(question.entry));
  if (!announces && of_routing == 0) return mad::status::kUnsupported;
  if (question.modifier == 4)
    mad::put(data, mad::bytes_at(0, 4), (announces.value_or(true) ? 0x250U : 0x210U) | of_routing);
  return 0;
}

Status answer_cable_info(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  constexpr std::uint16_t bad_port = 0x100, no_cable = 0x300, bad_page = 0x500, bad_range = 0x600,
                          bad_i2c_address = 0x700;
  Chassis& chassis = subnet.physical().chassis(question.entry.node);
  ++chassis.cable_info_gets;
  if (chassis.announces_cable_info == false) return mad::status::kUnsupported;
  const Port* port = subnet.truth().node(question.entry).find_port(static_cast<PortNumber>(question.modifier));
  if (port == nullptr) return bad_port;
  const std::optional<Module>& module = subnet.physical().module({question.entry.node, port->number});
  if (!module) return no_cable;

  const auto address = mad::get(question.payload, mad::bytes_at(2, 2)),
             size = mad::get(question.payload, mad::bytes_at(6, 2));
  if (question.payload[0] != 0x50) return bad_i2c_address;
  if (question.payload[1] > 15) return bad_page;
  if (size == 0 || size > 48 || address + size > 256) return bad_range;
  std::ranges::copy(question.payload.first(16), data.begin());
  const RegisterBytes memory = memory_of(*module, question.payload[1], port->link->is_up());
  std::ranges::copy(mad::Bytes(memory.bytes).subspan(address, size), data.begin() + 16);
  return 0;
}

}  // namespace fabric_inspect::sim
