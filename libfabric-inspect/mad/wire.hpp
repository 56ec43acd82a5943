// The 256 bytes of a management datagram (MAD), and the fields of its header.
#pragma once

#include <endian.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace fabric_inspect::mad {

using Mad = std::array<std::uint8_t, 256>;
using Bytes = std::span<const std::uint8_t>;
using MutableBytes = std::span<std::uint8_t>;

/// A big-endian field: whole bytes, or some bits of one byte.
struct Field {
  std::uint16_t first_bit;  // counted from the top of byte 0, as the specification does
  std::uint8_t bits;
};

constexpr Field bytes_at(unsigned offset, unsigned size) {
  return {static_cast<std::uint16_t>(offset * 8), static_cast<std::uint8_t>(size * 8)};
}

/// Bits `high` down to `low` of a byte, where 0 is the least significant.
constexpr Field bits_at(unsigned offset, unsigned high, unsigned low) {
  return {static_cast<std::uint16_t>(offset * 8 + 7 - high), static_cast<std::uint8_t>(high - low + 1)};
}

/// Inlined, a field that is a constant takes one or two instructions.
template <class Number = std::uint64_t>
[[gnu::always_inline]] inline Number get(Bytes bytes, Field field) {
  const unsigned first = field.first_bit / 8;
  if (field.bits < 8) {
    return static_cast<Number>(bytes[first] >> (8 - field.first_bit % 8 - field.bits) & ((1U << field.bits) - 1));
  }
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.subspan(first, field.bits / 8U).data(), field.bits / 8U);
  return static_cast<Number>(be64toh(value) >> (64 - field.bits));
}

[[gnu::always_inline]] inline void put(MutableBytes bytes, Field field, auto number) {
  auto value = static_cast<std::uint64_t>(number);
  const unsigned first = field.first_bit / 8;
  if (field.bits < 8) {
    const unsigned shift = 8 - field.first_bit % 8 - field.bits;
    const unsigned mask = ((1U << field.bits) - 1) << shift;
    bytes[first] = static_cast<std::uint8_t>((bytes[first] & ~mask) | (value << shift & mask));
    return;
  }
  value = htobe64(value << (64 - field.bits));
  std::memcpy(bytes.subspan(first, field.bits / 8U).data(), &value, field.bits / 8U);
}

/// Text that ends at a NUL, or fills its field.
inline std::string_view text_in(Bytes field) {
  const std::string_view text(reinterpret_cast<const char*>(field.data()), field.size());
  return text.substr(0, text.find('\0'));
}

enum class Class : std::uint8_t { subnet_admin = 0x03, performance = 0x04, vendor = 0x0A, directed_smp = 0x81 };

constexpr std::size_t attribute_offset(Class mgmt_class) {
  return mgmt_class == Class::vendor ? 32 : mgmt_class == Class::subnet_admin ? 56 : 64;
}
constexpr std::uint8_t version_of(Class mgmt_class) { return mgmt_class == Class::subnet_admin ? 2 : 1; }

inline constexpr std::uint8_t kGet = 0x01;
inline constexpr std::uint8_t kGetResponse = 0x81;
inline constexpr std::uint16_t kPermissiveLid = 0xFFFF;

namespace header {
inline constexpr Field kBaseVersion = bytes_at(0, 1);
inline constexpr Field kClass = bytes_at(1, 1);
inline constexpr Field kClassVersion = bytes_at(2, 1);
inline constexpr Field kMethod = bytes_at(3, 1);
inline constexpr Field kStatus = bytes_at(4, 2);
inline constexpr Field kHopCount = bytes_at(7, 1);
inline constexpr Field kTransaction = bytes_at(12, 4);  // the kernel owns the upper half of the 64 bits
inline constexpr Field kAttribute = bytes_at(16, 2);
inline constexpr Field kModifier = bytes_at(20, 4);
inline constexpr Field kKey = bytes_at(24, 8);
inline constexpr Field kDirectedSourceLid = bytes_at(32, 2);
inline constexpr Field kDirectedDestinationLid = bytes_at(34, 2);
inline constexpr Field kPortSelect = bytes_at(65, 1);
inline constexpr std::size_t kInitialPath = 128;
inline constexpr std::size_t kReturnPath = 192;
}  // namespace header

namespace status {
inline constexpr std::uint16_t kBusy = 0x0001;
inline constexpr std::uint16_t kRedirect = 0x0002;
inline constexpr std::uint16_t kUnsupported = 0x000C;
inline constexpr std::uint16_t kNoSuchRegister = 0x0014;
inline constexpr std::uint16_t kBadField = 0x001C;
inline constexpr std::uint16_t kDirection = 0x8000;  // set in every answer by directed route: no error
}  // namespace status

}  // namespace fabric_inspect::mad
