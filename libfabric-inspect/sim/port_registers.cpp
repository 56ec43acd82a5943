#include "sim/port_registers.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "sim/physical_layer.hpp"

namespace fabric_inspect::sim {

namespace {

/// By PDDR's code for the FEC.
unsigned symbols_repaired(std::uint16_t fec) {
  if (fec == 4 || fec == 6 || fec == 7 || fec == 11 || fec == 12) return 15;
  return fec >= 2 ? 7 : 0;
}

void put_operation(const LinkEnd& link, const Signal& signal, RegisterBytes& answer) {
  constexpr unsigned disabled = 0, polling = 2, active = 3;
  answer.bits(9, 7, 4, 1);
  answer.number(12, 1, link.is_up() ? active : link.physical_state == PhysicalState::disabled ? disabled : polling);
  if (!link.rate()) return;
  answer.number(28, 2, 1U << static_cast<unsigned>(*link.width));
  answer.number(30, 2, 1U << static_cast<unsigned>(*link.speed));
  answer.number(36, 2, signal.fec);
}

void put_status(const LinkEnd& link, const Signal& signal, bool has_module, RegisterBytes& answer) {
  using Known = std::pair<unsigned, std::string_view>;
  const auto [code, text] = link.is_up()                                     ? Known{0, "No issue was observed"}
                            : link.physical_state == PhysicalState::disabled ? Known{1, "The port is closed by command"}
                            : has_module                                     ? Known{57, "Signal not detected"}
                                                                             : Known{1024, "Cable is unplugged"};
  answer.number(14, 2, code);
  answer.text(20, 236, signal.status_text.empty() ? text : signal.status_text);
}

void put_module_monitors(const Module& module, bool in_microwatts, std::array<bool, 2> are_halves_lit,
                         RegisterBytes& answer) {
  const auto power = [&](double microwatts) {
    return in_microwatts ? microwatts : std::trunc(dbm_of_microwatts(microwatts));
  };
  const double bias_steps = module.is_cmis ? 250 : 500;
  answer.bits(162, 3, 2, module.is_cmis ? 1 : 0);
  answer.number(84, 2, module.celsius * 256);
  answer.number(86, 2, module.volts * 10'000);
  for (unsigned lane = 0; lane < 8; ++lane) {
    const Module::Lane each = lane < module.lanes.size() ? module.lanes[lane] : Module::Lane{};
    answer.number(88 + 2 * lane, 2, power(are_halves_lit[lane / 4] ? each.rx_microwatts : 0));
    answer.number(104 + 2 * lane, 2, power(each.tx_microwatts));
    answer.number(120 + 2 * lane, 2, each.bias_milliamperes * bias_steps);
  }
  for (const auto& [offset, limit] : {std::pair(0U, 3U), std::pair(2U, 0U)}) {
    answer.number(136 + offset, 2, Module::kCelsius[limit] * 256);
    answer.number(140 + offset, 2, Module::kVolts[limit] * 10'000);
    answer.number(144 + offset, 2, power(Module::kRxMicrowatts[limit]));
    answer.number(148 + offset, 2, power(Module::kTxMicrowatts[limit]));
    answer.number(152 + offset, 2, Module::kBiasMilliamperes[limit] * bias_steps);
  }
  answer.number(158, 2, 850);
  answer.number(166, 1, 0x1F);
  answer.number(64, 1, module.firmware.major);
  answer.number(65, 1, module.firmware.minor);
  answer.number(66, 2, module.firmware.subminor);
}

void put_module(Subnet& subnet, PortRef port, RegisterBytes& answer) {
  constexpr unsigned active = 1, separable = 2, passive = 3, unplugged = 4, osfp = 8, ready = 3;
  PhysicalLayer& layer = subnet.physical();
  const std::optional<Module>& module = layer.module(port);
  if (!module) return answer.bits(12, 7, 4, unplugged);

  const unsigned technology = module->is_optical() ? 0 : module->kind == ModuleKind::passive_copper ? 10 : 13;
  answer.number(8, 1, module->is_cmis ? technology : technology << 4);
  answer.bits(12, 7, 4,
              module->kind == ModuleKind::transceiver      ? separable
              : module->kind == ModuleKind::passive_copper ? passive
                                                           : active);
  answer.number(13, 1,
                !module->is_cmis       ? module->metres
                : module->metres < 6.4 ? module->metres * 10
                                       : 0x40 + module->metres);
  answer.number(14, 1, module->is_cmis ? osfp : 0);
  answer.text(28, 16, module->vendor, ' ');
  answer.text(44, 16, module->part, ' ');
  answer.text(62, 2, "A3");
  answer.text(68, 16, module->serial, ' ');
  answer.text(184, 8, "240318", ' ');
  answer.bits(156, 7, 5, module->is_cmis ? ready : 0);
  if (!module->is_optical()) return;

  const auto is_lit = [&](unsigned half) {
    const Port* user =
        subnet.truth().node(port).find_port(static_cast<PortNumber>(port.port + half - layer.first_lane(port) / 4));
    return user != nullptr && user->link->is_up();
  };
  const bool in_microwatts = layer.chassis(port.node).knows_microwatts && (answer.bytes[4] & 0x60) == 0x20;
  put_module_monitors(*module, in_microwatts, {is_lit(0), is_lit(1)}, answer);
}

void put_link_down(Subnet& subnet, PortRef port, const Signal& signal, RegisterBytes& answer) {
  constexpr unsigned block_lock_lost = 3, unintended = 2;
  const bool has_gone_down = subnet.counters(port).read(Counter::link_downed, subnet.clock().now()) > 0;
  const unsigned reason = signal.down_reason != 0 ? signal.down_reason : has_gone_down ? block_lock_lost : 0;
  if (reason == 0) return;
  const bool is_remote = signal.down_side == 2;
  answer.bits(11, 3, 0, signal.down_side);
  answer.bits(11, 7, 4, unintended);
  answer.number(is_remote ? 19 : 15, 1, reason);
  answer.number(23, 1, is_remote ? reason + 100 : reason);
}

void put_ber(unsigned offset, double errors, double bits, RegisterBytes& answer) {
  const double magnitude = errors >= 1 ? -std::floor(std::log10(errors / bits)) : 255;
  answer.number(offset, 1, magnitude);
  answer.number(offset + 1, 1, errors >= 1 ? errors / bits * std::pow(10, magnitude) : 15);
}

void put_statistics(const Signal::Counts& counts, bool counts_effective_errors, RegisterBytes& answer) {
  const double raw_errors = std::accumulate(counts.lane_errors.begin(), counts.lane_errors.end(), 0.0);
  answer.number(8, 8, counts.seconds * 1000);
  answer.number(16, 8, counts.bits);
  answer.number(24, 8, counts.symbol_errors);
  answer.number(32, 8, raw_errors);
  for (unsigned lane = 0; lane < counts.lane_errors.size(); ++lane)
    answer.number(40 + 8 * lane, 8, counts.lane_errors[lane]);
  put_ber(106, raw_errors, counts.bits, answer);
  put_ber(110, counts.effective_errors, counts.bits, answer);
  put_ber(114, counts.symbol_errors, counts.bits, answer);
  if (counts_effective_errors) answer.number(132, 8, counts.effective_errors);
}

}  // namespace

std::uint16_t put_pddr(Subnet& subnet, PortRef port, RegisterBytes& answer) {
  const LinkEnd& link = subnet.truth().port(port).link;
  const Signal& signal = subnet.physical().signal(port);
  switch (answer.bytes[7]) {
    case 0: put_operation(link, signal, answer); return 0;
    case 1: put_status(link, signal, subnet.physical().module(port).has_value(), answer); return 0;
    case 3: put_module(subnet, port, answer); return 0;
    case 6: put_link_down(subnet, port, signal, answer); return 0;
    default: return mad::status::kBadField;
  }
}

std::uint16_t put_ppcnt(Subnet& subnet, PortRef port, RegisterBytes& answer) {
  const Signal& signal = subnet.physical().signal(port);
  const Signal::Counts counts = signal.counts(subnet.clock().now());
  switch (answer.bytes[3] & 0x3F) {
    case 0x16: put_statistics(counts, subnet.physical().chassis(port.node).counts_effective_errors, answer); return 0;
    case 0x22:
      // The far end is taken to be as good as this one.
      for (const unsigned offset : {8, 32}) answer.number(offset, 8, counts.bits / 5440);
      for (const unsigned offset : {16, 24, 48}) answer.number(offset, 8, counts.effective_errors / 16);
      answer.number(40, 8, counts.effective_errors);
      return 0;
    case 0x23:
      for (unsigned bin = 0; bin <= symbols_repaired(signal.fec); ++bin)
        answer.number(8 + 8 * bin, 8, counts.blocks_by_errors[bin]);
      return 0;
    default: return mad::status::kBadField;
  }
}

std::uint16_t put_pphcr(Subnet& subnet, PortRef port, RegisterBytes& answer) {
  const unsigned most = symbols_repaired(subnet.physical().signal(port).fec);
  if (most == 0 || !subnet.truth().port(port).link->is_up()) return 0;
  answer.bits(0, 7, 4, most == 15 ? 1 : 2);
  answer.number(5, 1, most + 1);
  answer.number(9, 1, most);
  for (unsigned bin = 0; bin <= most; ++bin) {
    answer.number(17 + 4 * bin, 1, bin);
    answer.number(19 + 4 * bin, 1, bin);
  }
  return 0;
}

std::uint16_t put_pmlp(Subnet& subnet, PortRef port, RegisterBytes& answer) {
  const unsigned first = subnet.physical().first_lane(port);
  answer.number(3, 1, 4);
  for (unsigned lane = 0; lane < 4; ++lane) {
    answer.number(5 + 4 * lane, 1, first + lane);
    answer.number(7 + 4 * lane, 1, port.port - 1 - first / 4.0);
  }
  return 0;
}

}  // namespace fabric_inspect::sim
