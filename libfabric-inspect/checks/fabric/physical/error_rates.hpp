// A port's bit error rates beside their limits, and how much a count of errors proves.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "checks/fabric/ber_limits.hpp"
#include "model/observation.hpp"

namespace fabric_inspect::checks {

/// Two readings of one port's error counts.
struct ErrorReadings {
  /// `earlier` are oldest first. The first counts that was read before `now`, with no clearing since.
  ErrorReadings(const Observation& observation, std::span<const Observation* const> earlier, PortRef port);

  /// How far a count rose between the two.
  std::optional<double> rise(Gauge gauge) const;
  std::vector<double> rises(Gauge list) const;

  const Gauges* now = nullptr;
  const Gauges* before = nullptr;
  const Gauges* earliest = nullptr;  // whether or not the counts were cleared since
  double bits_per_second = 0;
};

struct MeasuredRate {
  enum class Level : std::uint8_t { within_limit, not_yet_known, warning, error };

  BerKind kind;
  BerLimit limit;
  double ber = 0;
  Level level = Level::within_limit;
  std::optional<double> errors;
  std::optional<double> seconds;  // empty where the source gives only the rate
  bool is_from_differences = false;

  bool is_excessive() const { return level >= Level::warning; }
  /// Where the rate comes from: "from the differences over 5m".
  std::string basis() const;
};

/// Those that the port has, of raw, effective and symbol. Each is from the differences where the time between the
/// readings is long enough for its limit, and else from the totals.
std::vector<MeasuredRate> measure_rates(const ErrorReadings& readings, const LinkTraits& link);

/// How long a link must count before a lack of errors shows it to be sound.
double seconds_to_prove(BerLimit limit, double bits_per_second);

/// By how many powers of ten the link's worst rate since the last clear is below its limit. Nothing without errors.
std::optional<double> margin_of(const Observation& observation, Link cable);

std::string_view name_of(BerKind kind);
Gauge gauge_of(BerKind kind);
/// "4.0e-09", or "0".
std::string describe_ber(double ber);

inline constexpr std::array kBerKinds{BerKind::raw, BerKind::effective, BerKind::symbol};

}  // namespace fabric_inspect::checks
