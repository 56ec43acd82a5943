#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "model/partition.hpp"

namespace fabric_inspect::mad {

/// An entry of the local port's P_Key table.
struct PartitionChoice {
  std::uint16_t index = 0;
  PartitionKey key{};
};

/// The partition that GMPs travel in: the wished one or the default, and as a full member if possible. Throws an
/// AccessError, which names `port`, where the table lacks it.
PartitionChoice choose_partition(std::span<const std::uint16_t> table, std::optional<PartitionKey> wish,
                                 std::string_view port);

}  // namespace fabric_inspect::mad
