// What the counters say about cables. What rises is judged first; old totals only beside those of other cables.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/counter_evidence.hpp"

namespace fabric_inspect::checks {
namespace {

constexpr double kAllowedBitErrorRate = 1e-12;  // by the specification
constexpr double kAllowedDropShare = 1e-6;
// On a large and sound fabric, some link has an error or two in any second.
constexpr std::uint64_t kFewestForWarning = 3;
constexpr std::uint64_t kFewestForError = 10;
constexpr std::uint64_t kFarAbove = 10;  // times the median
constexpr Duration kQuickestReboot = std::chrono::minutes(2);

constexpr std::string_view kClearFullCounter =
    "a full counter cannot rise: clear it with 'perfquery -R LID PORT', then watch again";

Tally at_both_ends(const CheckContext& context, Link cable, std::span<const Counter> counters, decltype(totals) read) {
  Tally tally = read(context, cable.a, counters);
  return tally += read(context, cable.b, counters);
}

std::string describe_rise(const CheckContext& context, const Tally& tally) {
  return fmt::format("{} in {}", tally.describe(context, "+"), describe_duration(*interval(context, tally.worst().at)));
}

/// The traffic of the time in which the count arose.
std::optional<std::uint64_t> traffic_beside(const CheckContext& context, const Count& count, Counter traffic) {
  const bool is_since_clearing = count.was_cleared && has_fallen(context, count.at, traffic);
  const CounterValues& now = context.fabric.port(count.at).counters->values;
  return is_since_clearing ? now[traffic] : rise(context, count.at, traffic);
}

/// Damaged packets count against the data that arrived. A link sends symbols with or without data.
double bit_error_rate(const CheckContext& context, Link cable, const Count& count) {
  const LinkRate rate = context.fabric.rate(cable).value_or(LinkRate{});
  double bytes = data_bytes_per_second(rate) * to_seconds(*interval(context, count.at));
  if (const auto units = traffic_beside(context, count, Counter::rx_data);
      units > 0U && count.counter == Counter::rcv_errors) {
    bytes = static_cast<double>(*units) * kBytesPerDataUnit;
  }
  return static_cast<double>(count.value) / (bytes * 8);
}

Severity weigh_rise(const CheckContext& context, Link cable, const Count& count) {
  // The port has already held these against a threshold.
  if (count.counter == Counter::local_link_integrity_errors || count.counter == Counter::excessive_buffer_overruns) {
    return count.value >= kFewestForWarning ? Severity::error : Severity::warning;
  }
  if (count.value < kFewestForWarning) return Severity::note;
  if (bit_error_rate(context, cable, count) <= kAllowedBitErrorRate)
    return count.is_full ? Severity::warning : Severity::note;
  return count.value >= kFewestForError ? Severity::error : Severity::warning;
}

std::optional<Fault> rising_errors(const CheckContext& context, Link cable) {
  const Tally tally = at_both_ends(context, cable, kSignalCounters, rises);
  if (tally.empty()) return std::nullopt;
  const Count& worst = *std::ranges::max_element(
      tally.counts, {}, [&](const Count& count) { return std::pair(weigh_rise(context, cable, count), count.value); });
  const bool has_rebooted = has_restarted(context, cable.a) || has_restarted(context, cable.b);
  const Severity severity =
      has_rebooted && worst.counter == Counter::symbol_errors ? Severity::note : weigh_rise(context, cable, worst);
  const bool is_slight = severity == Severity::note;
  return Fault{
      .severity = severity,
      .at = worst.at,
      .summary = fmt::format("{} {}", context.ends(worst.at), is_slight ? "had a few errors" : "is taking errors"),
      .evidence = describe_rise(context, tally) +
                  (has_rebooted ? ", and one end restarted"
                                : fmt::format(": a bit error rate of {:.0e}, where {:.0e} is allowed",
                                              bit_error_rate(context, cable, worst), kAllowedBitErrorRate)),
      .remedy = is_slight ? "watch for longer, with --watch or --since" : std::string(info(worst.counter).advice),
      .kind = {is_slight ? "links had a few errors" : "links are taking errors"}};
}

std::optional<Fault> rising_drops(const CheckContext& context, Link cable) {
  const Tally tally = at_both_ends(context, cable, kDropCounters, rises);
  if (tally.largest() < kFewestForError || has_restarted(context, cable.a) || has_restarted(context, cable.b))
    return std::nullopt;
  const Count& worst = tally.worst();
  const Counter traffic = worst.counter == Counter::rcv_constraint_errors ? Counter::rx_packets : Counter::tx_packets;
  const std::optional<std::uint64_t> packets = traffic_beside(context, worst, traffic);
  if (static_cast<double>(worst.value) <= kAllowedDropShare * static_cast<double>(packets.value_or(0)))
    return std::nullopt;
  return Fault{.at = worst.at,
               .summary = fmt::format("{} is dropping packets", context.ends(worst.at)),
               .evidence = describe_rise(context, tally) + (packets ? ", beside " + counted(*packets, "packet") : ""),
               .remedy = std::string(info(worst.counter).advice),
               .kind = {"links are dropping packets"}};
}

std::uint64_t times_down(const CheckContext& context, PortRef at) {
  return totals(context, at, std::array{Counter::link_downed}).largest();
}

/// A host's reboot takes its link down and clears its own counters, so only the switch remembers it.
std::uint64_t count_reboots(const CheckContext& context, Link cable) {
  if (context.role(cable.a) != LinkRole::host) return 0;
  return times_down(context, cable.a) - std::min(times_down(context, cable.a), times_down(context, cable.b));
}

/// The largest of the totals, less what reboots explain. A link that falls can fill its symbol error counter.
std::uint64_t unexplained(const CheckContext& context, Link cable, const Tally& tally) {
  constexpr std::uint64_t kErrorsInAReboot = 100;
  const std::uint64_t reboots = std::min<std::uint64_t>(count_reboots(context, cable), UINT32_MAX);
  std::uint64_t largest = 0;
  for (const Count& count : tally.counts) {
    const bool is_at_switch = count.at == cable.a;
    if (is_at_switch && reboots > 0 && count.counter == Counter::symbol_errors) continue;
    const std::uint64_t each = std::ranges::count(kFlapCounters, count.counter) > 0 ? 1 : kErrorsInAReboot;
    largest = std::max(largest, count.value - std::min(count.value, is_at_switch ? reboots * each : 0));
  }
  return largest;
}

struct OldTotals {
  std::span<const Counter> counters;
  std::uint64_t fewest_to_note;
  std::uint64_t fewest_to_warn;
  std::string_view what;  // follows "has" or "have"
};

/// `rising` judges each cable first. Those that it does not blame are judged by their totals.
Faults judge_cables(const CheckContext& context, const OldTotals& rule, auto rising) {
  std::array<std::vector<std::uint64_t>, 2> comparable;  // links of switches, and of hosts
  for (const Link cable : context.cables) {
    if (!context.fabric.port(cable.a).counters && !context.fabric.port(cable.b).counters) continue;
    comparable[context.role(cable.a) == LinkRole::host].push_back(
        at_both_ends(context, cable, rule.counters, totals).largest());
  }
  for (auto& values : comparable) std::ranges::sort(values);

  Faults faults;
  for (const Link cable : context.cables) {
    std::optional<Fault> fault = rising(cable);
    const Tally tally = at_both_ends(context, cable, rule.counters, totals);
    bool is_by_totals = false;
    if (tally.largest() >= rule.fewest_to_note && (!fault || fault->severity == Severity::note)) {
      const auto& others = comparable[context.role(cable.a) == LinkRole::host];
      const std::uint64_t median = others[(others.size() - 1) / 2];
      const std::uint64_t count = unexplained(context, cable, tally);
      // A narrow counter is full long before it reaches the threshold.
      const bool is_high = count >= rule.fewest_to_warn || (count == tally.largest() && tally.worst().is_full);
      const bool stands_out = is_high && count / kFarAbove > median;
      is_by_totals = stands_out || !fault;
      if (is_by_totals) {
        fault = {.severity = stands_out ? Severity::warning : Severity::note,
                 .at = tally.worst().at,
                 .summary = fmt::format("{} has {}{}", context.ends(tally.worst().at), rule.what,
                                        stands_out ? ", far more than other links" : ""),
                 .evidence = fmt::format("{} since the counters were cleared; comparable links have {}{}",
                                         tally.describe(context), with_commas(median),
                                         count < tally.largest() ? "; reboots of the host can explain it" : ""),
                 .remedy = stands_out ? "see with --watch or --since whether it goes on; if so, replace the cable"
                                      : "nothing, unless they rise: see with --watch or --since",
                 .kind = {fmt::format("links have {}{}", rule.what, stands_out ? ", far more than others" : "")}};
      }
    }
    if (!fault) continue;
    // Both ask for another look, which would show nothing.
    const bool asks_to_watch = is_by_totals || fault->severity == Severity::note;
    if (asks_to_watch && tally.has_full_counter()) fault->remedy = kClearFullCounter;
    faults.push_back(std::move(*fault));
  }
  return faults;
}

std::optional<Fault> rising_flaps(const CheckContext& context, Link cable) {
  Tally tally = at_both_ends(context, cable, kFlapCounters, rises);
  // An end that restarted counts only what happened since, and that is no reboot.
  for (const PortRef end : {cable.a, cable.b}) {
    if (!tally.empty() && has_restarted(context, end)) tally = totals(context, end, kFlapCounters);
  }
  if (tally.empty()) return std::nullopt;
  const Count& worst = tally.worst();
  const bool may_be_reboot = interval(context, worst.at) >= kQuickestReboot && worst.value < kFewestForWarning &&
                             context.role(cable.a) == LinkRole::host;
  const std::string_view what = worst.counter == Counter::link_downed ? "went down" : "retrained";
  return Fault{.severity = may_be_reboot     ? Severity::note
                           : worst.value > 1 ? Severity::error
                                             : Severity::warning,
               .at = worst.at,
               .summary = fmt::format("{} {} {}", context.ends(worst.at), what,
                                      worst.value == 1 ? "once" : with_commas(worst.value) + " times"),
               .evidence = describe_rise(context, tally),
               .remedy = std::string(info(worst.counter).advice),
               .kind = {fmt::format("links {}", what)}};
}

}  // namespace

Faults check_link_errors(const CheckContext& context) {
  const OldTotals rule{kSignalCounters, 1, 100, "old errors"};
  return judge_cables(context, rule, [&](Link cable) {
    std::optional<Fault> errors = rising_errors(context, cable);
    if (errors && errors->severity != Severity::note) return errors;
    std::optional<Fault> drops = rising_drops(context, cable);
    return drops ? drops : errors;
  });
}

Faults check_link_flapping(const CheckContext& context) {
  const OldTotals rule{kFlapCounters, 10, 20, "gone down or retrained often"};
  return judge_cables(context, rule, [&](Link cable) { return rising_flaps(context, cable); });
}

}  // namespace fabric_inspect::checks
