// What ibv_modify_qp() is told, as a pure function: Soft-RoCE cannot show whether it is right for InfiniBand.
#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <cstdint>

#include "verbs/address_vector.hpp"

namespace fabric_inspect::verbs {

/// What the other end must know of a queue pair and its buffer.
struct Contact {
  std::uint32_t queue_pair = 0;
  std::uint32_t first_sequence_number = 0;
  std::uint64_t address = 0;
  std::uint32_t key = 0;
  std::uint32_t inline_bytes = 0;
};

struct Transition {
  ibv_qp_attr attributes;
  int mask;
};

/// To INIT, to ready-to-receive, and to ready-to-send.
std::array<Transition, 3> transitions(const AddressVector& route, const Contact& near, const Contact& far);

}  // namespace fabric_inspect::verbs
