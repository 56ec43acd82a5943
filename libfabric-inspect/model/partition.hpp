#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fabric_inspect {

/// A P_Key: bit 15 is full membership, and the rest names the partition. Two limited members cannot talk.
enum class PartitionKey : std::uint16_t {};
inline constexpr std::uint16_t kFullMember = 0x8000;
constexpr std::uint16_t raw(PartitionKey key) { return static_cast<std::uint16_t>(key); }
constexpr std::uint16_t partition_of(PartitionKey key) { return raw(key) & 0x7FFF; }
constexpr bool is_full_member(PartitionKey key) { return (raw(key) & kFullMember) != 0; }

/// Hexadecimal, with or without "0x". Five digits can only be decimal.
std::optional<PartitionKey> parse_partition_key(std::string_view text);

}  // namespace fabric_inspect
