// A device's answers, class by class. Each agent fills in an attribute, and returns a status or nothing for silence.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/subnet.hpp"

namespace fabric_inspect::sim {

struct Question {
  PortRef entry;  // where it came in
  std::uint16_t attribute;
  std::uint32_t modifier;
  PortNumber port_select;
  std::uint32_t queue_pair;
  mad::Bytes payload;  // the attribute, as it came
  Instant at;
};

inline unsigned partition_slots(const Node& node) { return node.is_switch() ? 8 : 128; }

using Status = std::optional<std::uint16_t>;

Status answer_smp(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_forwarding_table(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_partition_table(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_multicast_table(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_lane_table(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_adaptive_routing(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_subnet_admin(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_performance(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_vendor(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_register(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_cable_info(Subnet& subnet, const Question& question, mad::MutableBytes data);
Status answer_smp_capabilities(Subnet& subnet, const Question& question, mad::MutableBytes data);

void put_multicast_extent(const Node& node, mad::MutableBytes switch_info);
/// Their bits in the mask of the GeneralInfo SMP.
std::uint32_t routing_capabilities(const Node& node);

/// Throws std::logic_error for a request that could change a real device, and so fails whatever test has sent it.
void insist_on_harmless(Subnet& subnet, const mad::Mad& request, PortRef entry);

}  // namespace fabric_inspect::sim
