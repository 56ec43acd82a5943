#pragma once

#include <cstdint>
#include <span>

namespace fabric_inspect::rtt {

/// Bytes that are never 0 and differ from place to place and from seed to seed, so that lost, shifted and stale data
/// all show.
void fill_payload(std::span<std::uint8_t> bytes, std::uint64_t seed);

/// Throws a Failure that names the first byte that differs.
void check_payload(std::span<const std::uint8_t> sent, std::span<const std::uint8_t> returned);

}  // namespace fabric_inspect::rtt
