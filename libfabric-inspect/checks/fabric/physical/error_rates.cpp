#include "checks/fabric/physical/error_rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fabric_inspect::checks {

namespace {

using Level = MeasuredRate::Level;

/// With no error in N bits, the rate is below 3 / N with a confidence of 95%.
constexpr double kErrorsOfNoProof = 3;
/// Errors come in bursts, so a shorter time without them excuses nothing.
constexpr double kShortestExcuseSeconds = 60;

Gauge count_of(BerKind kind) {
  return std::array{Gauge::raw_errors, Gauge::effective_errors,
                    Gauge::phy_symbol_errors}[static_cast<std::size_t>(kind)];
}

Level level_of(double ber, BerLimit limit) {
  constexpr double rounding = 1 + 1e-9;  // a figure of one digit may be the limit itself
  return ber > limit.error * rounding       ? Level::error
         : ber > limit.warning() * rounding ? Level::warning
                                            : Level::within_limit;
}

/// `is_long` where the bits are enough for a rate to be taken as it stands.
Level level_of_count(double errors, double bits, bool is_long, BerLimit limit) {
  if (bits <= 0) return Level::not_yet_known;
  const Level level = level_of((is_long ? errors : errors - 2 * std::sqrt(errors)) / bits, limit);
  if (level == Level::within_limit) return is_long ? level : Level::not_yet_known;
  return errors > kErrorsOfNoProof ? level : Level::not_yet_known;
}

std::optional<MeasuredRate> from_totals(const ErrorReadings& readings, BerKind kind, BerLimit limit) {
  const std::optional<double> ber = readings.now->number(gauge_of(kind));
  if (!ber) return std::nullopt;
  MeasuredRate rate{kind,
                    limit,
                    *ber,
                    level_of(*ber, limit),
                    readings.now->number(count_of(kind)),
                    readings.now->number(Gauge::seconds_counted)};
  if (readings.bits_per_second == 0) return rate;
  // A source that does not say how long it counted still shows it by the count beside the rate.
  if (!rate.seconds && rate.is_excessive() && rate.errors > 0 && rate.errors <= kErrorsOfNoProof)
    rate.seconds = *rate.errors / *ber / readings.bits_per_second;
  if (!rate.seconds) return rate;
  const double bits = readings.now->number(Gauge::received_bits).value_or(*rate.seconds * readings.bits_per_second);
  rate.level = level_of_count(*ber * bits * (1 - 1e-9), bits, bits >= seconds_to_prove(limit, 1), limit);
  return rate;
}

std::optional<MeasuredRate> from_differences(const ErrorReadings& readings, BerKind kind, BerLimit limit) {
  const auto errors = readings.rise(count_of(kind)), bits = readings.rise(Gauge::received_bits);
  const auto seconds = readings.rise(Gauge::seconds_counted);
  if (!errors || !seconds || bits.value_or(0) == 0) return std::nullopt;
  const bool is_long = *seconds >= kShortestExcuseSeconds && *bits * limit.error >= kErrorsOfNoProof;
  return MeasuredRate{kind,    limit, *errors / *bits, level_of_count(*errors, *bits, is_long, limit), errors,
                      seconds, true};
}

bool is_better_evidence(const MeasuredRate& recent, const MeasuredRate& total) {
  if (recent.level == Level::not_yet_known) return false;
  if (recent.seconds < kShortestExcuseSeconds) return recent.level >= total.level;
  return recent.is_excessive() || total.level != Level::not_yet_known;
}

bool was_cleared_between(const Gauges& before, const Gauges& now) {
  constexpr double slack_seconds = 60;
  const auto first = before.number(Gauge::seconds_counted), last = now.number(Gauge::seconds_counted);
  return !first || !last || *last <= *first || *last + slack_seconds < to_seconds(now.read_at - before.read_at);
}

}  // namespace

ErrorReadings::ErrorReadings(const Observation& observation, std::span<const Observation* const> earlier, PortRef port)
    : now(observation.gauges(port)[ReadingKind::physical].get()) {
  if (now == nullptr) return;
  if (const auto rate = observation.fabric.rate(port)) bits_per_second = 8 * data_bytes_per_second(*rate);
  for (const Observation* each : earlier) {
    const std::optional<PortRef> there = each->fabric.find_port(observation.fabric.key(port), port.node);
    const Gauges* read = there ? each->gauges(*there)[ReadingKind::physical].get() : nullptr;
    if (read == nullptr || read == now || read->read_at > now->read_at) continue;
    if (earliest == nullptr && read->number(Gauge::raw_ber)) earliest = read;
    if (before == nullptr && !was_cleared_between(*read, *now)) before = read;
  }
}

std::optional<double> ErrorReadings::rise(Gauge gauge) const {
  const auto first = before != nullptr ? before->number(gauge) : std::nullopt, last = now->number(gauge);
  return first && last >= first ? std::optional(*last - *first) : std::nullopt;
}

std::vector<double> ErrorReadings::rises(Gauge list) const {
  if (before == nullptr) return {};
  const auto first = before->numbers(list), last = now->numbers(list);
  std::vector<double> risen;
  for (std::size_t i = 0; i < last.size(); ++i) {
    if (first.size() != last.size() || !first[i] || last[i] < first[i]) return {};
    risen.push_back(*last[i] - *first[i]);
  }
  return risen;
}

std::string MeasuredRate::basis() const {
  constexpr double longest = 1e9;
  if (!seconds) return "from the totals since the last clear";
  return fmt::format("from the {} {}", is_from_differences ? "differences over" : "totals of",
                     describe_duration(from_seconds(std::clamp(*seconds, 0.0, longest))));
}

std::vector<MeasuredRate> measure_rates(const ErrorReadings& readings, const LinkTraits& link) {
  std::vector<MeasuredRate> rates;
  if (readings.now == nullptr) return rates;
  for (const BerKind kind : kBerKinds) {
    const BerLimit limit = ber_limit(kind, link);
    const std::optional<MeasuredRate> total = from_totals(readings, kind, limit);
    if (!total) continue;
    const std::optional<MeasuredRate> recent = from_differences(readings, kind, limit);
    rates.push_back(recent && is_better_evidence(*recent, *total) ? *recent : *total);
  }
  return rates;
}

/// The vendor calls a tenth of the limit normal. At 4xNDR this gives the two hours that it asks a link to be up.
double seconds_to_prove(BerLimit limit, double bits_per_second) {
  return kErrorsOfNoProof / (limit.error / 10) / bits_per_second;
}

std::optional<double> margin_of(const Observation& observation, Link cable) {
  std::optional<double> least;
  std::optional<LinkTraits> link;
  for (const PortRef end : {cable.a, cable.b}) {
    const Reading<Gauges>& rates = observation.gauges(end)[ReadingKind::physical];
    for (const BerKind kind : kBerKinds) {
      const double ber = rates ? rates->number(gauge_of(kind)).value_or(0) : 0;
      if (ber <= 0) continue;
      if (!link) link = traits_of(observation, cable);
      const double margin = std::log10(ber_limit(kind, *link).error / ber);
      least = std::min(least.value_or(margin), margin);
    }
  }
  return least;
}

std::string_view name_of(BerKind kind) {
  return words("raw BER", "effective BER", "symbol BER")[static_cast<std::size_t>(kind)];
}

Gauge gauge_of(BerKind kind) {
  return std::array{Gauge::raw_ber, Gauge::effective_ber, Gauge::symbol_ber}[static_cast<std::size_t>(kind)];
}

std::string describe_ber(double ber) { return ber > 0 ? fmt::format("{:.1e}", ber) : "0"; }

}  // namespace fabric_inspect::checks
