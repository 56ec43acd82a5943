// How large a fabric a saved file may describe. A few bytes of one can stand for much memory.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string_view>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace fabric_inspect::saved {

/// Of a snapshot, a dump or a plan. A snapshot of 48,000 nodes with counters has about 350 MiB.
inline constexpr std::size_t kLargestSavedText = 1024 * kMebibyte;

inline constexpr std::size_t kMostSavedNodes = 500'000;
inline constexpr std::size_t kMostSavedPorts = 4'000'000;
inline constexpr std::size_t kMostSavedCounterPorts = 1'000'000;
/// A subnet has no more LIDs to give to its switches.
inline constexpr std::size_t kMostSavedTables = 49'151;
inline constexpr std::size_t kMostSavedTableBlocks = 4'000'000;

/// Throws InputError where a file has more of something than that.
inline void check_saved_limit(std::string_view file, std::size_t count, std::size_t most, std::string_view what) {
  if (count > most) throw InputError(fmt::format("{} is past the limit of {} {}", file, with_commas(most), what));
}

}  // namespace fabric_inspect::saved
