#include "mad/partition_choice.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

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

std::optional<PartitionKey> parse_partition_key(std::string_view text) {
  text = trim(text);
  auto number = text.size() <= 4 ? parse_number<std::uint16_t>(text, 16) : std::nullopt;
  if (!number) number = parse_decimal_or_hex<std::uint16_t>(text);
  if (!number || partition_of(PartitionKey{*number}) == 0) return std::nullopt;
  return PartitionKey{*number};
}

}  // namespace fabric_inspect::mad
