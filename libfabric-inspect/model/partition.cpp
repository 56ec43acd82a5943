#include "model/partition.hpp"

#include "base/text.hpp"

namespace fabric_inspect {

std::optional<PartitionKey> parse_partition_key(std::string_view text) {
  text = trim(text);
  auto number = text.size() <= 4 ? parse_number<std::uint16_t>(text, 16) : std::nullopt;
  if (!number) number = parse_decimal_or_hex<std::uint16_t>(text);
  if (!number || partition_of(PartitionKey{*number}) == 0) return std::nullopt;
  return PartitionKey{*number};
}

}  // namespace fabric_inspect
