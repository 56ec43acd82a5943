// Small differences of either sign as small numbers.
#pragma once

#include <cstdint>

namespace fabric_inspect {

constexpr std::uint64_t zigzag(std::uint64_t difference) { return difference << 1 ^ (0 - (difference >> 63)); }
constexpr std::uint64_t unzigzag(std::uint64_t number) { return number >> 1 ^ (0 - (number & 1)); }

}  // namespace fabric_inspect
