#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/physical/error_rates.hpp"
#include "checks/fabric/physical/physical_checks.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {

namespace {

struct RateAt {
  PortRef port;
  MeasuredRate rate;

  double excess() const { return rate.ber / rate.limit.error; }
};

/// Of both ends.
std::vector<RateAt> rates_of_cable(const CheckContext& context, Link cable) {
  std::vector<RateAt> rates;
  const LinkTraits link = traits_of(context.now, cable);
  for (const PortRef end : {cable.a, cable.b}) {
    for (const MeasuredRate& rate : measure_rates({context.now, context.earlier, end}, link))
      rates.push_back({end, rate});
  }
  return rates;
}

std::string describe_traits(const CheckContext& context, PortRef port) {
  const LinkTraits link = traits_of(context.now, {port, *context.fabric.port(port).peer});
  std::string text(word(link.speed));
  if (const auto fec = context.now.gauges(port)[ReadingKind::physical]->text(Gauge::phy_fec))
    text += fmt::format(" with FEC {}", *fec);
  if (link.retransmits == true) text += " and retransmission";
  if (link.is_copper) text += *link.is_copper ? " on copper" : " on optics";
  return text;
}

Fault excessive_errors(const CheckContext& context, const RateAt& worst, std::span<const RateAt> rates) {
  const MeasuredRate& rate = worst.rate;
  const bool is_error = rate.level == MeasuredRate::Level::error;
  const std::string receiver = context.fabric.label(worst.port);
  std::vector<std::string> evidence{
      fmt::format("{} {} at {}, {}{}", name_of(rate.kind), describe_ber(rate.ber), receiver, rate.basis(),
                  rate.errors ? fmt::format(" ({})", counted(static_cast<std::size_t>(*rate.errors), "error")) : ""),
      fmt::format("{} warns above {:.0e} and fails above {:.0e}", describe_traits(context, worst.port),
                  rate.limit.warning(), rate.limit.error)};
  for (const RateAt& other : rates) {
    if (&other == &worst || (other.port != worst.port && !other.rate.is_excessive())) continue;
    evidence.push_back(fmt::format("{} {}{}", name_of(other.rate.kind), describe_ber(other.rate.ber),
                                   other.port == worst.port ? "" : " at " + context.fabric.label(other.port)));
  }
  return {.severity = is_error ? Severity::error : Severity::warning,
          .at = worst.port,
          .summary =
              fmt::format("{} has a high {}: {}", context.ends(worst.port), name_of(rate.kind), describe_ber(rate.ber)),
          .evidence = join(evidence, "; "),
          .remedy =
              fmt::format("reseat the cable, first at {}, which takes the errors; if they stay, replace it", receiver)};
}

void note_ports_without_rates(const CheckContext& context, Faults& faults) {
  const bool is_of_file = context.fabric.source == Provenance::ibdiagnet;
  std::vector<std::string> names;
  for (const Link cable : context.cables) {
    for (const PortRef end : {cable.a, cable.b}) {
      const Reading<Gauges>& reading = context.now.gauges(end)[ReadingKind::physical];
      const auto has_rate = [&](BerKind kind) { return reading && reading->number(gauge_of(kind)); };
      if ((!reading.was_asked() && !is_of_file) || is_lack(reading.missing()) ||
          std::ranges::any_of(kBerKinds, has_rate))
        continue;
      if (context.scope.covers(end)) names.push_back(host_or_label(context.fabric.node(end)));
    }
  }
  if (names.empty()) return;
  faults.push_back(
      {.severity = Severity::note,
       .summary = fmt::format("error rates are not {} {}: {}", is_of_file ? "in the file for" : "supported at",
                              counted(names.size(), "port"), list_names(names)),
       .evidence = fmt::format("{}, so only their error counters were judged",
                               is_of_file ? "ibdiagnet wrote none" : "their devices do not report them"),
       .remedy = is_of_file ? "nothing, if the run had --get_phy_info" : "nothing; newer firmware may report them"});
}

}  // namespace

Faults check_bit_errors(const CheckContext& context) {
  std::vector<std::pair<double, Fault>> ranked;
  for (const Link cable : context.cables) {
    const std::vector<RateAt> rates = rates_of_cable(context, cable);
    const auto worst = std::ranges::max_element(
        rates, {}, [](const RateAt& each) { return std::pair(each.rate.level, each.excess()); });
    if (worst != rates.end() && worst->rate.is_excessive())
      ranked.emplace_back(worst->excess(), excessive_errors(context, *worst, rates));
  }
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<double, Fault>::first);
  Faults faults;
  for (auto& [excess, fault] : ranked) faults.push_back(std::move(fault));
  note_ports_without_rates(context, faults);
  return faults;
}

std::vector<std::string> describe_unproven_links(const CheckContext& context) {
  if (!context.held.has(ReadingKind::physical) || !context.rules.chooses(Check::bit_errors)) return {};
  std::vector<std::string> names;
  double seconds_left = 0;
  for (const Link cable : context.cables) {
    const std::vector<RateAt> rates = rates_of_cable(context, cable);
    const auto is_unproven = [](const RateAt& each) { return each.rate.level == MeasuredRate::Level::not_yet_known; };
    if (std::ranges::none_of(rates, is_unproven) || !context.scope.covers(cable.a)) continue;
    const Fault any{.place = place_of(context.fabric, cable.a),
                    .peer = place_of(context.fabric, cable.b),
                    .check = Check::bit_errors};
    if (context.rules.ignore.accepts(any) || std::ranges::any_of(rates, &MeasuredRate::is_excessive, &RateAt::rate))
      continue;

    names.push_back(context.fabric.node(cable.b).is_switch() ? context.fabric.label(cable.a)
                                                             : host_or_label(context.fabric.node(cable.b)));
    const double bits_per_second = 8 * data_bytes_per_second(*context.fabric.rate(cable.a));
    for (const RateAt& each : rates) {
      if (is_unproven(each))
        seconds_left = std::max(seconds_left,
                                seconds_to_prove(each.rate.limit, bits_per_second) - std::max(0.0, *each.rate.seconds));
    }
  }
  if (names.empty()) return {};
  return {fmt::format(
      "the error rates of {} are not yet known ({}): their counts were cleared lately, and need up to {} more",
      counted(names.size(), "link"), list_names(names), describe_duration(from_seconds(std::max(seconds_left, 1.0))))};
}

}  // namespace fabric_inspect::checks
