#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace fabric_inspect::rtt {

inline constexpr std::uint32_t kLargestSize = 1U << 30;

/// Bytes that are never 0 and differ from place to place and from seed to seed, so that lost, shifted and stale data
/// all show.
void fill_payload(std::span<std::uint8_t> bytes, std::uint64_t seed);

/// Throws a Failure that names the first byte that differs.
void check_payload(std::span<const std::uint8_t> sent, std::span<const std::uint8_t> returned);

/// "64", "4K" or "1MiB", where K is 1,024. Throws InputError.
std::uint32_t parse_size(std::string_view text);

/// Sizes and doubling ranges between commas, such as "1,8-4K", or "all". Ascending, each once. Throws InputError.
std::vector<std::uint32_t> parse_sizes(std::string_view text);

}  // namespace fabric_inspect::rtt
