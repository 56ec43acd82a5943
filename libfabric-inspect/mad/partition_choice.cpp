#include "mad/partition_choice.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/partition.hpp"

namespace fabric_inspect::mad {

PartitionChoice choose_partition(std::span<const std::uint16_t> table, std::optional<PartitionKey> wish,
                                 std::string_view port) {
  const std::uint16_t partition = partition_of(wish.value_or(PartitionKey{0xFFFF}));
  std::optional<PartitionChoice> best;
  std::vector<std::string> others;
  for (std::size_t index = 0; index < table.size(); ++index) {
    const PartitionKey key{table[index]};
    if (partition_of(key) == partition) {
      if (!best || raw(key) > raw(best->key)) best = {static_cast<std::uint16_t>(index), key};
    } else if (partition_of(key) != 0) {
      others.push_back(fmt::format("{:#06x}", raw(key)));
    }
  }
  if (best) return *best;
  const std::string wanted = wish ? fmt::format("partition {:#06x}", raw(*wish))
                                  : "the default partition, where counters and firmware are read";
  throw AccessError(fmt::format("{} is not in {}", port, wanted),
                    others.empty() ? "add it in the subnet manager's configuration"
                                   : "give --pkey one of those that it is in: " + join(others));
}

}  // namespace fabric_inspect::mad
