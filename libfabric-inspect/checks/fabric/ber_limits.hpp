// The bit error rates (BER) that a sound link stays below. The figures are those of the vendor's table of 2023.
#pragma once

#include <cstdint>
#include <optional>

#include "checks/fabric/check_context.hpp"
#include "model/observation.hpp"

namespace fabric_inspect::checks {

enum class BerKind : std::uint8_t {
  raw,        // before forward error correction (FEC)
  effective,  // after FEC
  symbol,     // after FEC and retransmission: what applications suffer
};

struct BerLimit {
  double error;
  /// The vendor's warning level is always half its error level.
  double warning() const { return error / 2; }
};

/// What decides a link's limits. For what is unknown, the most lenient limit counts.
struct LinkTraits {
  Speed speed = Speed::sdr;
  std::optional<bool> retransmits;  // physical-layer retransmission (PLR)
  std::optional<bool> is_copper;    // passive or linear
  std::optional<bool> has_7nm_chips;
  bool lacks_fec = false;
  bool has_low_latency_fec = false;
};

LinkTraits traits_of(const Observation& now, Link cable);

BerLimit ber_limit(BerKind kind, const LinkTraits& link);

}  // namespace fabric_inspect::checks
