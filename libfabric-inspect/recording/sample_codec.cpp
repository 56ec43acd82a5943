#include "recording/sample_codec.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>

#include "base/zigzag.hpp"

namespace fabric_inspect::recording {
namespace {

/// A sample as numbers: these columns, then one for each counter. Either group may grow at its end.
enum Column : std::size_t { kPresent, kSaturated, kMissing, kTick, kAt, kFecAt, kRefused, kFirstCounter };
constexpr std::size_t kColumns = kFirstCounter + kCounterCount;
using Row = std::array<std::uint64_t, kColumns>;

/// How many columns of each group a sweep has stored, and how many of the first we understand.
struct Layout {
  std::size_t fixed, known, counters;
};
/// Version 1 does not say. After kFecAt it has two columns that no release wrote to.
constexpr Layout kLayoutOfVersion1{8, kFecAt + 1, 24};

constexpr std::size_t column_of(Counter counter) { return kFirstCounter + static_cast<std::size_t>(counter); }

Row to_row(const monitor::Sample& sample) {
  Row row{};
  row[kMissing] = sample.missing ? static_cast<unsigned>(*sample.missing) + 1 : 0;
  row[kTick] = sample.tick ? *sample.tick + 1U : 0;
  row[kAt] = sample.read_at.time_since_epoch().count();
  row[kFecAt] = sample.fec_read_at.time_since_epoch().count();
  for (const CounterAttribute attribute : values_of<CounterAttribute>()) {
    row[kRefused] |= std::uint64_t{sample.refused.has(attribute)} << static_cast<unsigned>(attribute);
  }
  for (const Counter counter : kCounters) {
    row[kPresent] |= std::uint64_t{sample.values.has(counter)} << static_cast<unsigned>(counter);
    row[kSaturated] |= std::uint64_t{sample.values.is_saturated(counter)} << static_cast<unsigned>(counter);
    row[column_of(counter)] = sample.values[counter].value_or(0);
  }
  return row;
}

std::optional<monitor::Sample> from_row(const Row& row) {
  constexpr std::uint64_t latest_time = INT64_MAX / 2000;  // so that differences fit in nanoseconds
  if (row[kMissing] > kWords<Cause>.size() || row[kTick] > 256 || std::max(row[kAt], row[kFecAt]) > latest_time)
    return std::nullopt;
  monitor::Sample sample;
  sample.read_at = WallTime(std::chrono::microseconds(row[kAt]));
  sample.fec_read_at = WallTime(std::chrono::microseconds(row[kFecAt]));
  if (row[kMissing] != 0) sample.missing = static_cast<Cause>(row[kMissing] - 1);
  if (row[kTick] != 0) sample.tick = static_cast<std::uint8_t>(row[kTick] - 1);
  const auto is_set = [&](Column mask, auto bit) { return (row[mask] >> static_cast<unsigned>(bit) & 1) != 0; };
  for (const CounterAttribute attribute : values_of<CounterAttribute>()) {
    if (is_set(kRefused, attribute)) sample.refused.add(attribute);
  }
  for (const Counter counter : kCounters) {
    if (is_set(kPresent, counter)) sample.values.set(counter, row[column_of(counter)], is_set(kSaturated, counter));
  }
  return sample;
}

/// The bytes of each of our columns; empty for one that is not stored.
std::optional<std::array<std::string_view, kColumns>> split_columns(std::string_view bytes, std::size_t count,
                                                                    int version) {
  Layout layout = kLayoutOfVersion1;
  if (version > 1) {
    if (bytes.size() < 2) return std::nullopt;
    layout = {static_cast<std::uint8_t>(bytes[0]), kFirstCounter, static_cast<std::uint8_t>(bytes[1])};
    bytes.remove_prefix(2);
  }
  std::array<std::string_view, kColumns> columns;
  for (std::size_t stored = 0; stored < layout.fixed + layout.counters && !bytes.empty(); ++stored) {
    const auto planes = static_cast<std::uint8_t>(bytes[0]);
    if (planes > 8 || bytes.size() - 1 < planes * count) return std::nullopt;
    const bool is_fixed = stored < layout.fixed;
    const std::size_t column = is_fixed ? stored : kFirstCounter + stored - layout.fixed;
    if (column < (is_fixed ? layout.known : kColumns)) columns[column] = bytes.substr(1, planes * count);
    bytes.remove_prefix(1 + planes * count);
  }
  return bytes.empty() ? std::optional(columns) : std::nullopt;
}

/// Each number's lowest byte, then each one's next, and so on: a compressor sees which bytes barely vary.
void put_byte_planes(std::string& bytes, const std::vector<std::uint64_t>& column) {
  const auto planes = static_cast<unsigned>(std::bit_width(column.empty() ? 0 : std::ranges::max(column)) + 7) / 8;
  bytes.push_back(static_cast<char>(planes));
  for (unsigned plane = 0; plane < planes; ++plane) {
    for (const std::uint64_t number : column) bytes.push_back(static_cast<char>(number >> (8 * plane)));
  }
}

}  // namespace

std::size_t most_encoded_size(std::size_t count) {
  constexpr std::size_t most_columns = 96;
  static_assert(kColumns <= most_columns);
  return 2 + most_columns * (1 + 8 * count);
}

std::string encode_samples(const monitor::Samples& samples, const monitor::Samples& base) {
  std::array<std::vector<std::uint64_t>, kColumns> columns;
  std::uint64_t last_interval = 0;
  for (monitor::Slot slot = 0; slot < samples.size(); ++slot) {
    const monitor::Sample sample = samples[slot];
    Row row = to_row(sample);
    if (!base.empty()) std::ranges::transform(row, to_row(base[slot]), row.begin(), std::minus{});
    for (const auto& [counter, from] : monitor::kUnicastAndAllPackets) {
      if (sample.values.has(counter)) row[column_of(counter)] -= row[column_of(from)];
    }
    row[kAt] -= std::exchange(last_interval, row[kAt]);
    for (std::size_t column = 0; column < kColumns; ++column) columns[column].push_back(zigzag(row[column]));
  }
  std::string bytes{static_cast<char>(kFirstCounter), static_cast<char>(kCounterCount)};
  for (const auto& column : columns) put_byte_planes(bytes, column);
  return bytes;
}

std::optional<monitor::Samples> decode_samples(std::string_view bytes, std::size_t count, const monitor::Samples& base,
                                               int version) {
  const auto stored = split_columns(bytes, count, version);
  if (!stored || (!base.empty() && base.size() != count)) return std::nullopt;
  const std::array<std::string_view, kColumns>& columns = *stored;

  monitor::Samples samples(count);
  std::uint64_t last_interval = 0;
  for (monitor::Slot slot = 0; slot < count; ++slot) {
    Row row{};
    for (std::size_t column = 0; column < kColumns; ++column) {
      for (std::size_t at = slot, shift = 0; at < columns[column].size(); at += count, shift += 8) {
        row[column] |= std::uint64_t{static_cast<std::uint8_t>(columns[column][at])} << shift;
      }
      row[column] = unzigzag(row[column]);
    }
    last_interval = row[kAt] += last_interval;
    const Row from_base = base.empty() ? Row{} : to_row(base[slot]);
    for (const auto& [counter, from] : monitor::kUnicastAndAllPackets) {
      const bool is_present = ((row[kPresent] + from_base[kPresent]) >> static_cast<unsigned>(counter) & 1) != 0;
      if (is_present) row[column_of(counter)] += row[column_of(from)];
    }
    std::ranges::transform(row, from_base, row.begin(), std::plus{});
    const auto sample = from_row(row);
    if (!sample) return std::nullopt;
    samples.set(slot, *sample);
  }
  return samples;
}

}  // namespace fabric_inspect::recording
