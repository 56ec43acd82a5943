// What the subnet manager wrote into the devices: where packets go, and who may talk to whom.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/ids.hpp"

namespace fabric_inspect {

/// A switch's LinearForwardingTable, or those blocks of it that were read.
class ForwardingTable {
 public:
  static constexpr std::size_t kBlockSize = 64;
  static constexpr PortNumber kNoRoute = 255;
  static constexpr std::uint16_t kHighestTop = 0xBFFF;
  using Block = std::span<const PortNumber, kBlockSize>;

  /// `top` is LinearFDBTop: the switch drops packets for any LID above it.
  explicit ForwardingTable(std::uint16_t top) : top_(std::min(top, kHighestTop)), is_read_(top_ / kBlockSize + 1) {}

  std::uint16_t top() const { return top_; }
  std::size_t block_count() const { return is_read_.size(); }
  static std::size_t block_of(Lid lid) { return raw(lid) / kBlockSize; }

  /// Port 0 is the switch itself. Nothing where the entry was not read.
  std::optional<PortNumber> exit_for(Lid lid) const {
    if (raw(lid) > top_) return kNoRoute;
    return is_read_[block_of(lid)] ? std::optional(exits_[raw(lid)]) : std::nullopt;
  }

  std::optional<Block> block(std::size_t number) const {
    return is_read_[number] ? std::optional(Block(&exits_[number * kBlockSize], kBlockSize)) : std::nullopt;
  }

  /// `number` is below block_count().
  void set_block(std::size_t number, Block exits) {
    exits_.resize(block_count() * kBlockSize, kNoRoute);
    std::copy(exits.begin(), exits.end(), &exits_[number * kBlockSize]);
    is_read_[number] = true;
  }

  friend bool operator==(const ForwardingTable&, const ForwardingTable&) = default;

 private:
  std::uint16_t top_;
  std::vector<bool> is_read_;
  std::vector<PortNumber> exits_;
};

/// A P_Key: bit 15 is full membership, and the rest names the partition.
enum class PartitionKey : std::uint16_t {};
constexpr std::uint16_t raw(PartitionKey key) { return static_cast<std::uint16_t>(key); }
constexpr std::uint16_t partition_of(PartitionKey key) { return raw(key) & 0x7FFF; }
constexpr bool is_full_member(PartitionKey key) { return (raw(key) & 0x8000) != 0; }

/// Two limited members of a partition cannot talk to each other.
constexpr bool can_talk(PartitionKey a, PartitionKey b) {
  return partition_of(a) == partition_of(b) && (is_full_member(a) || is_full_member(b));
}

}  // namespace fabric_inspect
