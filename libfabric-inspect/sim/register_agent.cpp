#include <fmt/format.h>

#include <algorithm>

#include "sim/agents.hpp"
#include "sim/physical_layer.hpp"
#include "sim/port_registers.hpp"

namespace fabric_inspect::sim {

namespace {

enum RegisterId : std::uint16_t {
  kPmlp = 0x5002,
  kPpcnt = 0x5008,
  kPlib = 0x500A,
  kPddr = 0x5031,
  kPphcr = 0x503E,
  kMfcr = 0x9001,
  kMfsm = 0x9003,
  kMfsl = 0x9004,
  kFore = 0x9007,
  kMtmp = 0x900A,
  kMsps = 0x900D,
  kMsgi = 0x9021,
};

/// An adapter knows only the port that it is asked at, and that as port 1.
std::optional<PortRef> port_meant(Subnet& subnet, const Question& question, const RegisterBytes& request) {
  const Fabric& truth = subnet.truth();
  const NodeIndex node = question.entry.node;
  const unsigned number = request.bytes[1] | (request.bytes[2] & 0x30U) << 4;
  if (!truth.nodes[node].is_switch()) return number == 1 ? std::optional(question.entry) : std::nullopt;

  const bool is_local = request.bytes[2] >> 6 == 0 || subnet.physical().chassis(node).takes_every_port_for_local;
  for (const Port& port : truth.nodes[node].ports) {
    const PortRef ref{node, port.number};
    if (number != (is_local ? subnet.physical().local_port(ref) : port.number)) continue;
    return port.peer && truth.is_internal({ref, *port.peer}) ? std::nullopt : std::optional(ref);
  }
  return std::nullopt;
}

std::uint16_t put_port_register(Subnet& subnet, const Question& question, RegisterBytes& answer) {
  const std::optional<PortRef> port = port_meant(subnet, question, answer);
  if (!port) return mad::status::kBadField;
  switch (question.modifier) {
    case kPddr: return put_pddr(subnet, *port, answer);
    case kPpcnt: return put_ppcnt(subnet, *port, answer);
    case kPphcr: return put_pphcr(subnet, *port, answer);
    case kPmlp: return put_pmlp(subnet, *port, answer);
    default: answer.number(3, 1, port->port); return 0;
  }
}

std::uint16_t put_fan_register(const Chassis& chassis, std::uint32_t id, RegisterBytes& answer) {
  const auto mask_of = [&](auto holds) {
    unsigned mask = 0;
    for (std::size_t fan = 0; fan < chassis.fan_rpm.size(); ++fan) mask |= holds(chassis.fan_rpm[fan]) ? 2U << fan : 0;
    return mask;
  };
  const std::size_t tachometer = answer.bytes[0];
  if (id == kMfcr) {
    answer.number(4, 2, mask_of([](double) { return true; }));
  } else if (id == kFore) {
    answer.number(0, 2, mask_of([](double rpm) { return rpm < Chassis::kLowestRpm; }));
    answer.number(4, 2, mask_of([](double rpm) { return rpm > Chassis::kHighestRpm; }));
  } else if (tachometer == 0 || tachometer > chassis.fan_rpm.size()) {
    return mad::status::kBadField;
  } else if (id == kMfsm) {
    answer.number(6, 2, chassis.fan_rpm[tachometer - 1]);
  } else {
    answer.number(6, 2, Chassis::kLowestRpm);
    answer.number(10, 2, Chassis::kHighestRpm);
  }
  return 0;
}

void put_supplies(const Chassis& chassis, NodeIndex node, RegisterBytes& answer) {
  for (unsigned slot = 0; slot < 2; ++slot) {
    const bool is_sound = chassis.are_supplies_sound[slot];
    answer.bits(80 * slot, 7, 4, is_sound ? 5 : 4);
    answer.bits(80 * slot + 3, 7, 4, is_sound ? 1 : 0);
    answer.bits(80 * slot + 7, 3, 0, 2);
    answer.number(80 * slot + 8, 4, is_sound ? 0x1p31 + 310 + 14 * slot : 0);
    answer.text(80 * slot + 16, 12, fmt::format("MT24X{:07}", 2 * node + slot));
    answer.text(80 * slot + 48, 16, "MTEF-PSR-AC-F");
  }
}

std::uint16_t put_register(Subnet& subnet, const Question& question, const Chassis& chassis, RegisterBytes& answer) {
  const Node& node = subnet.truth().node(question.entry);
  switch (question.modifier) {
    case kPmlp:
    case kPpcnt:
    case kPlib:
    case kPddr:
    case kPphcr: return put_port_register(subnet, question, answer);
    case kMtmp:
      answer.number(6, 2, chassis.celsius * 8);
      answer.bits(8, 7, 7, 1);
      answer.number(10, 2, (chassis.celsius + 6) * 8);
      answer.number(14, 2, Chassis::kLimitCelsius * 8);
      answer.number(18, 2, (Chassis::kLimitCelsius - 10) * 8);
      return 0;
    case kMsgi:
      answer.text(0, 24, fmt::format("MT24J{:07}", question.entry.node));
      answer.text(32, 20,
                  !node.is_switch()        ? "MCX75310AAS-NEAT"
                  : node.ports.size() > 41 ? "MQM9790-NS2F"
                                           : "MQM8790-HS2F");
      answer.text(56, 4, "A9");
      answer.text(64, 64, node.model().value_or(""));
      return 0;
    case kMfcr:
    case kMfsm:
    case kMfsl:
    case kFore:
      return node.is_switch() ? put_fan_register(chassis, question.modifier, answer) : mad::status::kNoSuchRegister;
    case kMsps:
      if (!node.is_switch()) return mad::status::kNoSuchRegister;
      // A managed switch's own operating system tends its supplies.
      if (node.managed != true) put_supplies(chassis, question.entry.node, answer);
      return 0;
    default: return mad::status::kNoSuchRegister;
  }
}

}  // namespace

Status answer_register(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  constexpr std::size_t block_size = 220;
  Chassis& chassis = subnet.physical().chassis(question.entry.node);
  ++chassis.register_gets;
  const auto id = static_cast<std::uint16_t>(question.modifier);
  if (chassis.ignored_registers.contains(id)) return std::nullopt;
  if (chassis.refuses_with || !chassis.announces_registers)
    return chassis.refuses_with.value_or(mad::status::kUnsupported);
  if (chassis.missing_registers.contains(id)) return mad::status::kNoSuchRegister;

  RegisterBytes answer;
  std::ranges::copy(question.payload.subspan(4, block_size), answer.bytes.begin());
  const std::size_t start = block_size * mad::get(question.payload, mad::bytes_at(0, 2));
  if (start >= answer.bytes.size()) return mad::status::kBadField;
  if (const std::uint16_t status = put_register(subnet, question, chassis, answer); status != 0) return status;
  std::ranges::copy(question.payload.first(4), data.begin());
  std::ranges::copy(mad::Bytes(answer.bytes).subspan(start, std::min(block_size, answer.bytes.size() - start)),
                    data.begin() + 4);
  return 0;
}

}  // namespace fabric_inspect::sim
