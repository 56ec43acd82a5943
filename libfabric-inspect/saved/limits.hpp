// How large a fabric a dump or a snapshot may describe. A few bytes of either can stand for much memory.
#pragma once

#include <cstddef>

namespace fabric_inspect::saved {

inline constexpr std::size_t kMostSavedNodes = 500'000;
inline constexpr std::size_t kMostSavedPorts = 4'000'000;
/// A subnet has no more LIDs to give to its switches.
inline constexpr std::size_t kMostSavedTables = 49'151;

}  // namespace fabric_inspect::saved
