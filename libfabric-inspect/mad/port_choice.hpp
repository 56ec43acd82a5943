#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "host/adapters.hpp"

namespace fabric_inspect::mad {

/// What -C and -P say.
struct PortWish {
  std::optional<std::string> adapter;
  std::optional<PortNumber> port;
};

struct ChosenPort {
  std::string adapter;
  LocalPort port;

  /// "mlx5_0 port 1".
  std::string label() const;
};

/// The same port twice, except on adapters with planes: they serve SMPs and GMPs from separate devices.
struct PortChoice {
  ChosenPort smi;
  ChosenPort gsi;
};

/// The first InfiniBand port that is Active, else the first whose link is up. Where none can serve, throws an
/// AccessError about the one that comes closest.
PortChoice choose_port(std::span<const LocalAdapter> adapters, bool has_mad_interface, const PortWish& wish);

/// Where the default partition is in a P_Key table: as a full member if possible.
std::optional<std::uint16_t> default_pkey_index(std::span<const std::uint16_t> table);

}  // namespace fabric_inspect::mad
