#include "rtt/payload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "verbs/failure.hpp"

namespace fabric_inspect::rtt {

void fill_payload(std::span<std::uint8_t> bytes, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i, bits >>= 8) {
    if (i % 8 == 0) bits = engine();
    bytes[i] = std::max<std::uint8_t>(static_cast<std::uint8_t>(bits), 1);
  }
}

void check_payload(std::span<const std::uint8_t> sent, std::span<const std::uint8_t> returned) {
  const auto [good, bad] = std::ranges::mismatch(sent, returned);
  if (good == sent.end()) return;
  throw verbs::Failure(verbs::Trouble::payload_corrupt,
                       fmt::format("corrupt payload: byte {} of {} left as {:#04x} and came back as {:#04x}",
                                   good - sent.begin(), sent.size(), *good, *bad),
                       "links have checksums, so suspect an adapter, its PCIe slot or a host's memory");
}

}  // namespace fabric_inspect::rtt
