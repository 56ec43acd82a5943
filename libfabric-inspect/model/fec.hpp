// Forward error correction (FEC).
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fabric_inspect {

inline constexpr std::string_view kNoFec = "none";

/// "RS(544,514)", from PortInfoExtended's FECModeActive. One that is not known is shown by its number.
std::string fec_mode_name(std::uint16_t mode);

/// These codes repair fewer symbols in a block than RS(544,514).
bool is_low_latency_fec(std::string_view name);

}  // namespace fabric_inspect
