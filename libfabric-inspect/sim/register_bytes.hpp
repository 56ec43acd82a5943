#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "mad/wire.hpp"

namespace fabric_inspect::sim {

/// A register or a module's memory, being filled in. The agents give their own offsets, and share none with the
/// decoders.
class RegisterBytes {
 public:
  /// It stops at the field's ceiling. A negative number is in two's complement.
  void number(unsigned offset, unsigned size, double value) {
    const double ceiling = size == 8 ? 0x1p64 : std::ldexp(1, 8 * static_cast<int>(size)) - 1;
    const double stored = value < 0   ? ceiling + 1 + std::round(value)
                          : size == 8 ? std::fmod(value, ceiling)
                                      : std::min(std::round(value), ceiling);
    mad::put(bytes, mad::bytes_at(offset, size), stored);
  }
  void bits(unsigned offset, unsigned high, unsigned low, unsigned value) {
    mad::put(bytes, mad::bits_at(offset, high, low), value);
  }
  void text(unsigned offset, unsigned size, std::string_view content, char padding = '\0') {
    for (unsigned i = 0; i < size; ++i)
      bytes.at(offset + i) = static_cast<std::uint8_t>(i < content.size() ? content[i] : padding);
  }

  std::array<std::uint8_t, 256> bytes{};
};

}  // namespace fabric_inspect::sim
