// Signs that a link is failing while its rates are still within their limits.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "checks/fabric/physical/error_rates.hpp"
#include "checks/fabric/physical/physical_checks.hpp"
#include "model/fec.hpp"

namespace fabric_inspect::checks {

namespace {

struct MarginSign {
  double weight;  // from 0 up; near 1 the link begins to lose data
  PortRef at;
  std::string what;
  std::string evidence;
};

/// Rates that are far below the limit differ tenfold between sound lanes and from day to day. So the further below the
/// limit a rate is, the more it must stand out.
bool stands_out(double ber, double usual, double least_ratio, double least_ber) {
  return (ber >= least_ratio * usual && ber >= least_ber) || (ber >= 10 * least_ratio * usual && ber >= least_ber / 10);
}

/// Fewer say little about a rate.
constexpr double kTellingErrors = 100;

double weight_of_rate(double ber, BerLimit limit) { return std::max(0.0, 1 + std::log10(ber / limit.error) / 4); }

std::vector<double> known_numbers(const Gauges& gauges, Gauge list) {
  std::vector<double> numbers;
  for (const std::optional<double> number : gauges.numbers(list)) numbers.push_back(number.value_or(0));
  return numbers;
}

class MarginJudge {
 public:
  MarginJudge(const CheckContext& context, PortRef port, const LinkTraits& link)
      : context_(context),
        port_(port),
        readings_(context.now, context.earlier, port),
        rates_(measure_rates(readings_, link)) {}

  bool is_over_a_limit() const { return std::ranges::any_of(rates_, &MeasuredRate::is_excessive); }

  void add_signs(std::vector<MarginSign>& signs) const {
    if (readings_.now == nullptr) return;
    add_long_tail(signs);
    if (rates_.empty() || rates_.front().kind != BerKind::raw) return;
    add_odd_lane(rates_.front(), signs);
    add_climb(rates_.front(), signs);
  }

 private:
  struct Tail {
    double most_errors = 0;
    double blocks = 0;  // in the last third of what FEC repairs
    bool is_long = false;
  };

  /// A stray block or two may date from the link's training.
  static Tail tail_of(const std::vector<double>& blocks, const std::vector<double>& errors, double repairs) {
    Tail tail;
    double in_last_quarter = 0;
    for (std::size_t bin = 0; bin < blocks.size(); ++bin) {
      const double in_a_block = bin < errors.size() ? errors[bin] : static_cast<double>(bin);
      if (blocks[bin] > 0) tail.most_errors = in_a_block;
      if (3 * in_a_block >= 2 * repairs) tail.blocks += blocks[bin];
      if (4 * in_a_block >= 3 * repairs) in_last_quarter += blocks[bin];
    }
    tail.is_long = in_last_quarter > 2 || tail.blocks > 100;
    return tail;
  }

  void add_long_tail(std::vector<MarginSign>& signs) const {
    const Gauges& now = *readings_.now;
    const std::vector<double> blocks = known_numbers(now, Gauge::fec_histogram),
                              errors = known_numbers(now, Gauge::fec_bin_errors);
    const double repairs =
        now.number(Gauge::fec_repairs).value_or(is_low_latency_fec(now.text(Gauge::phy_fec).value_or("")) ? 7 : 15);
    Tail tail = tail_of(blocks, errors, repairs);
    MeasuredRate basis{.seconds = now.number(Gauge::seconds_counted)};

    // The differences count where they show a tail, or would have if it were still growing.
    const std::vector<double> risen = readings_.rises(Gauge::fec_histogram);
    if (const auto window = readings_.rise(Gauge::seconds_counted); window && !risen.empty()) {
      const Tail recent = tail_of(risen, errors, repairs);
      if (recent.is_long || (*window >= 60 && tail.blocks * *window / *basis.seconds > 1000)) {
        tail = recent;
        basis = {.seconds = window, .is_from_differences = true};
      }
    }
    if (!tail.is_long || repairs <= 0) return;
    signs.push_back({tail.most_errors / repairs + std::log10(tail.blocks) / 100, port_,
                     fmt::format("FEC blocks have up to {} errors, and it repairs {}", tail.most_errors, repairs),
                     fmt::format("the FEC histogram of {} has {:.0f} blocks with {} errors or more, {}", label(),
                                 tail.blocks, std::ceil(2 * repairs / 3), basis.basis())});
  }

  void add_odd_lane(const MeasuredRate& raw, std::vector<MarginSign>& signs) const {
    std::vector<double> by_lane = known_numbers(*readings_.now, Gauge::lane_raw_ber);
    MeasuredRate basis{.seconds = readings_.now->number(Gauge::seconds_counted)};
    if (const std::vector<double> risen = readings_.rises(Gauge::lane_raw_errors);
        raw.is_from_differences && !risen.empty()) {
      by_lane = risen;
      for (double& lane : by_lane) lane *= static_cast<double>(risen.size()) / *readings_.rise(Gauge::received_bits);
      basis = raw;
    }
    if (by_lane.size() < 2 || raw.errors.value_or(kTellingErrors) < kTellingErrors) return;
    const auto lane = std::ranges::max_element(by_lane) - by_lane.begin();
    std::ranges::sort(by_lane);
    const double worst = by_lane.back(), usual = by_lane[(by_lane.size() - 2) / 2];
    if (!stands_out(worst, usual, 100, raw.limit.error / 10)) return;
    signs.push_back({weight_of_rate(worst, raw.limit), port_, fmt::format("lane {} is far worse than the others", lane),
                     fmt::format("lane {} of {} has a raw BER of {} and its siblings about {}, {}", lane, label(),
                                 describe_ber(worst), describe_ber(usual), basis.basis())});
  }

  void add_climb(const MeasuredRate& raw, std::vector<MarginSign>& signs) const {
    if (readings_.earliest == nullptr) return;
    // A rise shows in a short time, unlike that a link is sound.
    MeasuredRate latest = raw;
    const auto errors = readings_.rise(Gauge::raw_errors), bits = readings_.rise(Gauge::received_bits);
    if (errors && bits > 0)
      latest = {.ber = *errors / *bits,
                .errors = errors,
                .seconds = readings_.rise(Gauge::seconds_counted),
                .is_from_differences = true};
    const double earlier = *readings_.earliest->number(Gauge::raw_ber);
    if (latest.errors.value_or(kTellingErrors) < kTellingErrors || earlier <= 0) return;
    if (!stands_out(latest.ber, earlier, 10, raw.limit.error / 100)) return;
    signs.push_back(
        {weight_of_rate(latest.ber, raw.limit), port_,
         fmt::format("its raw BER has climbed from {} to {}", describe_ber(earlier), describe_ber(latest.ber)),
         fmt::format("the raw BER at {} is {:.0f} times that of the earlier reading, {}", label(), latest.ber / earlier,
                     latest.basis())});
  }

  std::string label() const { return context_.fabric.label(port_); }

  const CheckContext& context_;
  PortRef port_;
  ErrorReadings readings_;
  std::vector<MeasuredRate> rates_;
};

struct ThinMargin {
  double weight;
  bool is_over_a_limit;
  Fault fault;
};

std::optional<ThinMargin> judge_margin(const CheckContext& context, Link cable) {
  const LinkTraits link = traits_of(context.now, cable);
  std::vector<MarginSign> signs;
  bool is_over_a_limit = false;
  for (const PortRef end : {cable.a, cable.b}) {
    const MarginJudge judge(context, end, link);
    judge.add_signs(signs);
    is_over_a_limit |= judge.is_over_a_limit();
  }
  if (signs.empty() || !context.scope.covers(cable.a)) return std::nullopt;

  std::ranges::stable_sort(signs, std::greater{}, &MarginSign::weight);
  std::vector<std::string> evidence;
  std::ranges::transform(signs, std::back_inserter(evidence), &MarginSign::evidence);
  const MarginSign& worst = signs.front();
  return ThinMargin{
      worst.weight,
      is_over_a_limit,
      {.at = worst.at,
       .summary = fmt::format("{} is losing margin: {}", context.ends(worst.at), worst.what),
       .evidence = join(evidence, "; "),
       .remedy = fmt::format("reseat the cable, first at {}, which takes the errors; if they stay, replace it",
                             context.fabric.label(worst.at))}};
}

}  // namespace

Faults check_link_margin(const CheckContext& context) {
  // No limit is published for these signs, and a large fabric has a long tail of them. Nobody services hundreds of
  // links that lose no data, so the rest are one note.
  constexpr std::size_t most_named = 24;
  std::vector<ThinMargin> links;
  for (const Link cable : context.cables) {
    if (auto link = judge_margin(context, cable)) links.push_back(std::move(*link));
  }
  std::ranges::stable_sort(links, std::greater{}, &ThinMargin::weight);
  Faults faults;
  std::size_t named = 0, unnamed = 0;
  for (ThinMargin& link : links) {
    const bool is_named_anyway = link.is_over_a_limit && context.rules.chooses(Check::bit_errors);
    const Fault placed{.place = place_of(context.fabric, *link.fault.at),
                       .peer = place_of(context.fabric, *context.far_end(*link.fault.at)),
                       .check = Check::link_margin};
    if (is_named_anyway || context.rules.ignore.accepts(placed) || ++named <= most_named) {
      faults.push_back(std::move(link.fault));
    } else {
      ++unnamed;
    }
  }
  if (unnamed == 0) return faults;
  faults.push_back({.severity = Severity::note,
                    .summary = counted(unnamed, "more link shows", "more links show") + " weaker signs of lost margin",
                    .evidence = fmt::format("only the worst {} are named", most_named),
                    .remedy = "service those first; 'ibwalk cables --physical' has the rates of all"});
  return faults;
}

}  // namespace fabric_inspect::checks
