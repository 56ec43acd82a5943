// The sizes of messages, as users write them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace fabric_inspect::rtt {

inline constexpr std::uint32_t kLargestSize = 1U << 30;

/// "64", "4K" or "1MiB", where K is 1,024. Throws InputError.
std::uint32_t parse_size(std::string_view text);

/// Sizes and doubling ranges between commas, such as "1,8-4K", or "all". Ascending, each once. Throws InputError.
std::vector<std::uint32_t> parse_sizes(std::string_view text);

}  // namespace fabric_inspect::rtt
