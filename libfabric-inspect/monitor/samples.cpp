#include "monitor/samples.hpp"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "base/zigzag.hpp"

namespace fabric_inspect::monitor {
namespace {

constexpr std::uint64_t kLags = 1, kRefusedBasic = 2, kRefusedExtended = 4;

std::uint64_t load(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return le64toh(word);
}

void store(std::uint8_t* bytes, std::uint64_t number) {
  const std::uint64_t word = htole64(number);
  std::memcpy(bytes, &word, sizeof word);
}

constexpr std::uint64_t number_of_tick(std::optional<std::uint8_t> tick) { return tick ? *tick + 1U : 0; }

constexpr std::size_t at(Counter counter) { return static_cast<std::size_t>(counter); }

}  // namespace

inline std::uint64_t Samples::Block::get(Slot row, std::size_t field) const {
  return load(bytes.data() + row * row_size + offsets[field]) & largest[field];
}

/// Each word overwrites the surplus of the one before, and the last one's is undone.
inline void Samples::Block::put(Slot row, const Row& fields) {
  std::uint8_t* const first = bytes.data() + row * row_size;
  std::uint8_t* const end = first + row_size;
  const std::uint64_t beyond = load(end);
  for (const std::uint8_t field : std::span(stored).first(stored_count)) store(first + offsets[field], fields[field]);
  store(end, beyond);
}

void Samples::Block::resize(Slot count) {
  rows = count;
  bytes.resize(rows * row_size + sizeof(std::uint64_t));
}

void Samples::Block::widen_for(const Row& fields) {
  Block wider{.epoch = epoch, .masks = masks};
  for (std::uint8_t field = 0; field < kFields; ++field) {
    // A time would outgrow less within seconds.
    const std::uint64_t least = field == kReadAt ? UINT32_MAX : 0;
    const auto width = static_cast<unsigned>(std::bit_width(largest[field] | fields[field] | least) + 7) / 8;
    if (width == 0) continue;
    wider.largest[field] = UINT64_MAX >> (64 - 8 * width);
    wider.offsets[field] = static_cast<std::uint8_t>(wider.row_size);
    wider.stored[wider.stored_count++] = field;
    if (field < kCounterCount) ++wider.stored_counters;
    wider.row_size += width;
  }
  wider.resize(rows);
  Row old{};
  for (Slot row = 0; row < rows && row_size > 0; ++row) {
    for (const std::uint8_t field : std::span(stored).first(stored_count)) old[field] = get(row, field);
    wider.put(row, old);
  }
  *this = std::move(wider);
}

/// Past so many, a mask stands for itself.
constexpr std::uint64_t kMostMasks = 16;

inline std::uint64_t Samples::Block::number_of_mask(CounterValues::Mask mask) {
  const auto number = static_cast<std::uint64_t>(std::ranges::find(masks, mask) - masks.begin());
  if (number == kMostMasks) return kMostMasks + mask;
  if (number == masks.size()) masks.push_back(mask);
  return number;
}

inline CounterValues::Mask Samples::Block::mask_of(std::uint64_t number) const {
  return number < kMostMasks ? masks[number] : number - kMostMasks;
}

inline std::uint64_t Samples::Block::number_of(WallTime time) {
  if (time == WallTime{}) return 0;
  if (epoch == WallTime{}) epoch = time;
  return 1 + zigzag((time - epoch).count());
}

inline WallTime Samples::Block::time_of(std::uint64_t number) const {
  return number == 0 ? WallTime{} : epoch + WallTime::duration(unzigzag(number - 1));
}

Samples::Samples(std::size_t count) : missing_(count) {
  for (std::size_t first = 0; first < count; first += kRowsInBlock)
    blocks_.emplace_back().resize(static_cast<Slot>(std::min<std::size_t>(kRowsInBlock, count - first)));
}

const Sample Samples::operator[](Slot slot) const {
  const Block& block = blocks_[slot / kRowsInBlock];
  const Slot row = slot % kRowsInBlock;
  Sample sample;
  CounterValues::Totals& totals =
      sample.values.restore(block.mask_of(block.get(row, kPresent)), block.get(row, kSaturated));
  for (const std::uint8_t field : std::span(block.stored).first(block.stored_counters))
    totals[field] = block.get(row, field);
  for (const auto& [unicast, all] : kUnicastAndAllPackets)
    totals[at(unicast)] = totals[at(all)] - unzigzag(totals[at(unicast)]);
  sample.read_at = block.time_of(block.get(row, kReadAt));
  sample.fec_read_at = block.time_of(block.get(row, kFecReadAt));
  const std::uint64_t flags = block.get(row, kFlags);
  sample.long_counters_lag = (flags & kLags) != 0;
  if ((flags & kRefusedBasic) != 0) sample.refused.add(CounterAttribute::basic);
  if ((flags & kRefusedExtended) != 0) sample.refused.add(CounterAttribute::extended);
  if (const std::uint64_t tick = block.get(row, kTick)) sample.tick = static_cast<std::uint8_t>(tick - 1);
  sample.missing = missing_[slot];
  return sample;
}

void Samples::set(Slot slot, const Sample& sample) {
  Block& block = blocks_[slot / kRowsInBlock];
  Row fields;
  std::memcpy(fields.data(), sample.values.totals().data(), sizeof(CounterValues::Totals));
  for (const auto& [unicast, all] : kUnicastAndAllPackets)
    fields[at(unicast)] = zigzag(fields[at(all)] - fields[at(unicast)]);
  fields[kPresent] = block.number_of_mask(sample.values.present());
  fields[kSaturated] = sample.values.saturated();
  fields[kFlags] = (sample.long_counters_lag ? kLags : 0) |
                   (sample.refused.has(CounterAttribute::basic) ? kRefusedBasic : 0) |
                   (sample.refused.has(CounterAttribute::extended) ? kRefusedExtended : 0);
  fields[kTick] = number_of_tick(sample.tick);
  fields[kReadAt] = block.number_of(sample.read_at);
  fields[kFecReadAt] = block.number_of(sample.fec_read_at);

  std::uint64_t surplus = 0;
#pragma GCC unroll 64
  for (std::size_t field = 0; field < kFields; ++field) surplus |= fields[field] & ~block.largest[field];
  if (surplus != 0) block.widen_for(fields);
  block.put(slot % kRowsInBlock, fields);
  missing_[slot] = sample.missing;
}

void Samples::push_back(const Sample& sample) {
  if (size() % kRowsInBlock == 0) blocks_.emplace_back();
  blocks_.back().resize(blocks_.back().rows + 1);
  missing_.emplace_back();
  set(static_cast<Slot>(size() - 1), sample);
}

void Samples::set_tick(Slot slot, std::optional<std::uint8_t> tick) {
  if (blocks_[slot / kRowsInBlock].get(slot % kRowsInBlock, kTick) != number_of_tick(tick))
    change(slot, [&](Sample& sample) { sample.tick = tick; });
}

bool Samples::has_values(Slot slot) const {
  return blocks_[slot / kRowsInBlock].get(slot % kRowsInBlock, kPresent) != 0;
}

WallTime Samples::read_at(Slot slot) const {
  const Block& block = blocks_[slot / kRowsInBlock];
  return block.time_of(block.get(slot % kRowsInBlock, kReadAt));
}

bool operator==(const Samples& a, const Samples& b) {
  if (a.size() != b.size()) return false;
  for (Slot slot = 0; slot < a.size(); ++slot) {
    if (a[slot] != b[slot]) return false;
  }
  return true;
}

}  // namespace fabric_inspect::monitor
