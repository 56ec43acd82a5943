// Where the subnet manager sends packets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/port.hpp"

namespace fabric_inspect {

/// The 2^LMC LIDs that a port answers at. Each has routes of its own.
inline std::vector<Lid> lids_of(const Address& address) {
  std::vector<Lid> lids;
  for (unsigned offset = 0; address.lid && offset < 1U << (address.lmc.value_or(0) & 7U); ++offset) {
    if (const auto lid = assigned_lid(raw(*address.lid) + offset)) lids.push_back(*lid);
  }
  return lids;
}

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

}  // namespace fabric_inspect
