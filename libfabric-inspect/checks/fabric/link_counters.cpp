// What the counters say about cables. What rises is judged first; totals only beside those of other cables.
#include <tuple>

#include "base/text.hpp"
#include "checks/fabric/ber_limits.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/counter_evidence.hpp"
#include "checks/fabric/reboots.hpp"
#include "checks/fabric/unwatched.hpp"

namespace fabric_inspect::checks {

namespace {

constexpr double kAllowedDropShare = 1e-6;
// On a large and sound fabric, some link has an error or two in any second.
constexpr std::uint64_t kFewestForWarning = 3;
constexpr std::uint64_t kFewestForError = 10;
constexpr std::uint64_t kFarAbove = 10;  // times the median
constexpr Duration kQuietForLongEnough = std::chrono::hours(1);

/// Many sound links have some uncorrectable FEC blocks, so those totals are not compared.
constexpr std::array kComparedSignalCounters{Counter::symbol_errors, Counter::rcv_errors,
                                             Counter::local_link_integrity_errors, Counter::excessive_buffer_overruns};

Tally at_both_ends(const CheckContext& context, Link cable, std::span<const Counter> counters, decltype(totals) read) {
  Tally tally = read(context, cable.a, counters);
  return cable.b == cable.a ? tally : tally += read(context, cable.b, counters);
}

std::string describe_rise(const CheckContext& context, const Tally& tally) {
  return fmt::format("{} in {}", tally.describe(context, "+"), describe_duration(*interval(context, tally.worst().at)));
}

std::string how_to_clear(const Tally& tally) {
  const bool is_only_fec = std::ranges::all_of(
      tally.counts, [](const Count& count) { return !count.is_saturated || is_fec(count.counter); });
  return fmt::format(
      "a counter that is stuck at its maximum cannot rise: clear it with 'perfquery -R {}LID PORT', then watch again",
      is_only_fec ? "-T " : "");
}

/// The traffic of the time in which the count arose.
std::optional<std::uint64_t> traffic_beside(const CheckContext& context, const Count& count, Counter traffic) {
  const std::optional<Rise> rise = rise_at(context, count.at, traffic);
  if (!rise || !(rise->is_exact || (rise->was_reset && count.was_reset))) return std::nullopt;
  return rise->at_least;
}

/// Damaged packets count against the data that arrived. A link sends symbols with or without data.
double bit_error_rate(const CheckContext& context, const Count& count, Duration span) {
  double bytes = data_bytes_per_second(context.fabric.rate(count.at).value_or(LinkRate{})) * to_seconds(span);
  if (const auto units = traffic_beside(context, count, Counter::rx_data);
      units > 0U && count.counter == Counter::rcv_errors) {
    bytes = static_cast<double>(*units) * kBytesPerDataUnit;
  }
  return static_cast<double>(count.value) / (bytes * 8);
}

double bit_error_rate(const CheckContext& context, const Count& rise) {
  return bit_error_rate(context, rise, *interval(context, rise.at, rise.counter));
}

BerLimit limit_of(const CheckContext& context, Link cable, Counter counter) {
  return ber_limit(is_fec(counter) ? BerKind::effective : BerKind::symbol, traits_of(context.now, cable));
}

Severity weigh_rise(const CheckContext& context, Link cable, const Count& count) {
  // The port has already held these against a threshold.
  if (count.counter == Counter::local_link_integrity_errors || count.counter == Counter::excessive_buffer_overruns) {
    return count.value >= kFewestForWarning ? Severity::error : Severity::warning;
  }
  if (count.value < kFewestForWarning) return Severity::note;
  const double rate = bit_error_rate(context, count);
  const BerLimit limit = limit_of(context, cable, count.counter);
  if (rate <= limit.warning()) return count.is_saturated ? Severity::warning : Severity::note;
  return count.value >= kFewestForError && rate > limit.error ? Severity::error : Severity::warning;
}

std::optional<Fault> rising_errors(const CheckContext& context, Link cable) {
  const Tally tally = at_both_ends(context, cable, kSignalCounters, rises);
  if (tally.empty()) return std::nullopt;
  const std::optional<PortRef> restarted = restarted_end(context, cable);
  // The end that restarted has counted only since, and so no more than its link's training.
  const auto comes_with_reboot = [&](const Count& count) {
    return restarted && (count.counter == Counter::symbol_errors || is_fec(count.counter)) &&
           (count.at != restarted || count.value <= kErrorsInAReboot);
  };
  const auto severity_of = [&](const Count& count) {
    return comes_with_reboot(count) ? Severity::note : weigh_rise(context, cable, count);
  };
  const Count& worst = *std::ranges::max_element(tally.counts, {}, [&](const Count& count) {
    return std::tuple(severity_of(count), !is_fec(count.counter), count.value);
  });
  const bool has_rebooted = comes_with_reboot(worst);
  const Severity severity = severity_of(worst);
  const bool is_slight = severity == Severity::note;
  if (is_slight && is_fec(worst.counter)) return std::nullopt;
  const double rate = bit_error_rate(context, worst);
  const BerLimit limit = limit_of(context, cable, worst.counter);
  return Fault{
      .severity = severity,
      .at = worst.at,
      .summary = fmt::format("{} {}", context.ends(worst.at), is_slight ? "had a few errors" : "is taking errors"),
      .evidence = describe_rise(context, tally) +
                  (has_rebooted ? ", and one end restarted"
                                : fmt::format(": a bit error rate of {:.0e}, where {:.0e} is allowed", rate,
                                              rate > limit.error ? limit.error : limit.warning())),
      .remedy = is_slight ? "watch for longer, with --watch or --since" : std::string(info(worst.counter).advice),
      .kind = {is_slight ? "links had a few errors" : "links are taking errors"}};
}

std::optional<Fault> rising_drops(const CheckContext& context, Link cable) {
  const Tally tally = at_both_ends(context, cable, kDropCounters, rises);
  if (tally.largest() < kFewestForError || restarted_end(context, cable)) return std::nullopt;
  const Count& worst = tally.worst();
  const Counter traffic = worst.counter == Counter::rcv_constraint_errors ? Counter::rx_packets : Counter::tx_packets;
  const std::optional<std::uint64_t> packets = traffic_beside(context, worst, traffic);
  if (static_cast<double>(worst.value) <= kAllowedDropShare * static_cast<double>(packets.value_or(0)))
    return std::nullopt;
  // A switch discards what is queued for a link that goes down, which link-flapping judges.
  if (worst.counter == Counter::xmit_discards && !rises(context, worst.at, std::array{Counter::link_downed}).empty())
    return std::nullopt;
  return Fault{.at = worst.at,
               .summary = fmt::format("{} is dropping packets", context.ends(worst.at)),
               .evidence = describe_rise(context, tally) + (packets ? ", beside " + counted(*packets, "packet") : ""),
               .remedy = std::string(info(worst.counter).advice),
               .kind = {"links are dropping packets"}};
}

/// A total was counted since the device started at the earliest, which gives the least rate that it can stand for.
std::optional<Fault> excess_of_uncorrectable_blocks(const CheckContext& context, Link cable) {
  constexpr Duration longest_uptime = std::chrono::years(1);
  const Tally tally = at_both_ends(context, cable, std::array{Counter::fec_uncorrectable_blocks}, totals);
  for (const Count& count : tally.counts) {
    const Duration span =
        std::max<Duration>(context.now.uptime(count.at.node).value_or(longest_uptime), std::chrono::hours(2));
    const double rate = bit_error_rate(context, count, span);
    const double limit = limit_of(context, cable, count.counter).error;
    if (rate <= limit) continue;
    return Fault{.at = count.at,
                 .summary = context.ends(count.at) + " has more uncorrectable FEC blocks than a sound link",
                 .evidence = fmt::format("{}: an effective bit error rate of at least {:.0e}, where {:.0e} is allowed",
                                         tally.describe(context), rate, limit),
                 .remedy = count.is_saturated
                               ? how_to_clear(tally)
                               : "see with --watch or --since whether it goes on; if so, replace the cable",
                 .kind = {"links have more uncorrectable FEC blocks than sound ones"}};
  }
  return std::nullopt;
}

struct TotalsRule {
  std::span<const Counter> counters;
  std::uint64_t fewest_to_note;
  std::uint64_t fewest_to_warn;
  std::string_view what;         // follows "has" or "have"
  std::string_view if_still_so;  // the same, where some of it came between the two readings
};

/// Judges a cable's totals beside those of comparable cables: the other links of switches, or of hosts.
class TotalsJudge {
 public:
  TotalsJudge(const CheckContext& context, const TotalsRule& rule) : context_(context), rule_(rule), reboots_(context) {
    for (const Link cable : context.cables) {
      if (!context.has_counters(cable.a) && !context.has_counters(cable.b)) continue;
      comparable_[is_of_host(cable)].push_back(
          reboots_.unexplained(at_both_ends(context, cable, rule.counters, totals)));
    }
    for (auto& values : comparable_) std::ranges::sort(values);
  }

  /// `has_risen` where the cable has a note for a few new errors.
  std::optional<Fault> judge(Link cable, bool has_risen) const {
    const Tally tally = at_both_ends(context_, cable, rule_.counters, totals);
    const Tally risen = at_both_ends(context_, cable, rule_.counters, rises);
    const bool has_rebooted = !risen.empty() && restarted_end(context_, cable);
    std::uint64_t count = reboots_.unexplained(tally);
    if (has_rebooted) count = std::min(count, tally.largest() - std::min(tally.largest(), risen.largest()));
    // Reboots can saturate a counter, but so can a bad cable.
    const bool may_hide_errors = !tally.empty() && tally.worst().is_saturated && tally.largest() >= UINT16_MAX;
    if (count < rule_.fewest_to_note && !may_hide_errors) return std::nullopt;
    const std::uint64_t median = median_of_others(cable);
    // A narrow counter is saturated long before it reaches the threshold.
    const bool is_high = count >= rule_.fewest_to_warn || (count == tally.largest() && tally.worst().is_saturated);
    // A host's few ports can excuse a narrow counter that all of them have at its maximum, but no large count.
    const bool is_own_port = cable.a == cable.b;
    const bool is_far_above = count / kFarAbove > median;
    // The errors of a cable that has been replaced stay in the counters.
    const bool is_quiet =
        risen.empty() && !tally.has_saturated_counter() && interval(context_, tally.worst().at) >= kQuietForLongEnough;
    const bool stands_out = is_high && !is_quiet &&
                            (is_far_above || (is_own_port && count >= rule_.fewest_to_warn) ||
                             (may_hide_errors && count == tally.largest()));
    if (has_risen && !stands_out) return std::nullopt;
    const bool beside_others = stands_out && is_far_above && !is_own_port;
    const std::string_view what = has_risen ? rule_.if_still_so : rule_.what;
    return Fault{
        .severity = stands_out ? Severity::warning : Severity::note,
        .at = tally.worst().at,
        .summary = fmt::format("{} has {}{}", context_.ends(tally.worst().at), what,
                               beside_others ? ", far more than other links" : ""),
        .evidence = fmt::format(
            "{}{} since the counters were cleared{}{}", risen.empty() ? "" : describe_rise(context_, risen) + "; ",
            tally.describe(context_), is_own_port ? "" : "; comparable links have " + with_commas(median),
            count < tally.largest() ? (count == 0 ? "; reboots may explain it" : "; reboots explain only a part") : ""),
        .remedy = tally.has_saturated_counter() ? how_to_clear(tally)
                  : has_risen                   ? "reseat or clean the cable; if the errors go on, replace it"
                  : stands_out ? "see with --watch or --since whether it goes on; if so, replace the cable"
                               : "nothing, unless they rise: see with --watch or --since",
        .kind = {fmt::format("links have {}{}", what, beside_others ? ", far more than others" : "")}};
  }

 private:
  bool is_of_host(Link cable) const { return cable.a == cable.b || context_.role(cable.a) == LinkRole::host; }

  /// The cable itself is among the highest, where this matters.
  std::uint64_t median_of_others(Link cable) const {
    const std::vector<std::uint64_t>& all = comparable_[is_of_host(cable)];
    return all.size() < 2 ? 0 : all[(all.size() - 2) / 2];
  }

  const CheckContext& context_;
  TotalsRule rule_;
  RebootCounts reboots_;
  std::array<std::vector<std::uint64_t>, 2> comparable_;  // of switches and of hosts, in order
};

/// `rising` judges each cable first. Those that it does not blame are judged by their totals.
Faults judge_cables(const CheckContext& context, const TotalsRule& rule, auto rising) {
  std::optional<TotalsJudge> by_totals;
  Faults faults;
  for (const Link cable : context.cables) {
    if (!context.has_errors(cable.a) && !context.has_errors(cable.b)) continue;
    std::optional<Fault> fault = rising(cable);
    if (!fault || fault->severity == Severity::note) {
      if (!by_totals) by_totals.emplace(context, rule);
      const Tally tally = at_both_ends(context, cable, rule.counters, totals);
      if (fault && tally.has_saturated_counter()) fault->remedy = how_to_clear(tally);
      if (auto other = by_totals->judge(cable, fault.has_value())) fault = std::move(other);
    }
    if (fault) faults.push_back(std::move(*fault));
  }
  return faults;
}

std::optional<Fault> rising_flaps(const CheckContext& context, Link cable) {
  Tally tally = at_both_ends(context, cable, kFlapCounters, rises);
  const std::optional<PortRef> restarted = tally.empty() ? std::nullopt : restarted_end(context, cable);
  // An end that restarted counts only what happened since, and that is no reboot.
  if (restarted && tally.largest() <= link_downs_of_restarts(context, *restarted)) {
    tally = (has_restarted(context, *restarted) ? totals : rises)(context, *restarted, kFlapCounters);
  }
  if (tally.empty()) return std::nullopt;
  const Count& worst = tally.worst();
  const bool may_be_reboot = restarted && worst.at == restarted && worst.value < kFewestForWarning &&
                             interval(context, worst.at) >= kQuickestReboot;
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
  const TotalsRule rule{kComparedSignalCounters, 1, 100, "old errors", "errors that still rise"};
  const std::optional<CheckContext> lately = context.within_own_sweeps();
  Faults faults = judge_cables(context, rule, [&](Link cable) {
    std::optional<Fault> errors = rising_errors(context, cable);
    // Spread over weeks, errors that have only just begun seem few.
    std::optional<Fault> newest = lately ? rising_errors(*lately, cable) : std::nullopt;
    if (newest && (!errors || newest->severity > errors->severity)) errors = std::move(newest);
    if (errors && errors->severity != Severity::note) return errors;
    if (auto drops = rising_drops(context, cable)) return drops;
    std::optional<Fault> blocks = excess_of_uncorrectable_blocks(context, cable);
    return blocks ? blocks : errors;
  });
  std::ranges::move(note_unread_counters(context), std::back_inserter(faults));
  return faults;
}

Faults check_link_flapping(const CheckContext& context) {
  const TotalsRule rule{kFlapCounters, 10, 20, "gone down or retrained often",
                        "gone down or retrained often, and again"};
  return judge_cables(context, rule, [&](Link cable) { return rising_flaps(context, cable); });
}

}  // namespace fabric_inspect::checks
