// One map for each rail: a grid of pairs for a small job, and one mark for each host of a large one.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ostream>

#include "base/text.hpp"
#include "common/table.hpp"
#include "ibrtt/reports.hpp"
#include "rtt/pairing.hpp"

namespace fabric_inspect::rtt {
namespace {

using cli::Tone;

constexpr double kFailed = std::numeric_limits<double>::infinity();
constexpr std::size_t kMarksInALine = 50;

/// One pair, as one of its ends sees it.
struct Sample {
  unsigned partner = 0;
  double badness = kFailed;
  double figure = 0;
};

struct Mark {
  char letter;
  Tone tone;
};

class HeatMap {
 public:
  HeatMap(const MatrixReport& report, Metric metric, const Typical& typical, unsigned rail)
      : report_(report),
        metric_(metric),
        rail_(report.job.rails[rail]),
        tolerance_(metric == Metric::round_trip ? report.tolerance.round_trip : report.tolerance.bandwidth),
        usual_(typical.between(rail, rail)),
        samples_(report.names.size()) {
    for (const Outcome& outcome : report.job.outcomes) {
      const double badness = typical.badness(outcome).value_or(kFailed);
      const double figure = figure_of(outcome, metric).value_or(0);
      const auto [origin, echo] = outcome.pair;
      if (origin.rail == rail) samples_[origin.rank].push_back({echo.rank, badness, figure});
      if (echo.rail == rail) samples_[echo.rank].push_back({origin.rank, badness, figure});
      if (origin.rail == rail) link_ = std::max(link_, outcome.figures.link_bytes_per_second);
    }
    for (auto& samples : samples_) std::ranges::sort(samples, {}, &Sample::badness);
  }

  bool empty() const { return std::ranges::all_of(samples_, &std::vector<Sample>::empty); }

  void print(std::ostream& out) const {
    std::string title = fmt::format("Rail {} ({})", to_string(rail_.name), word(rail_.link_layer));
    if (usual_) title += ", typically " + describe_figure(*usual_, metric_);
    if (usual_ && link_ && metric_ == Metric::bandwidth)
      title += fmt::format(", {:.0f}% of the link", 100 * *usual_ / *link_);
    out << '\n' << title << '\n';
    samples_.size() <= kSmallJob ? print_grid(out) : print_strips(out);
  }

 private:
  Mark mark_of(double badness) const {
    if (badness == kFailed) return {'X', Tone::bad};
    if (badness > tolerance_) return {'#', Tone::bad};
    return badness > std::sqrt(tolerance_) ? Mark{'+', Tone::warning} : Mark{'.', Tone::good};
  }

  cli::Cell cell_of(const Sample& sample) const {
    const Mark mark = mark_of(sample.badness);
    if (sample.badness == kFailed) return {"X", mark.tone};
    const double value = sample.figure / (metric_ == Metric::round_trip ? 1e3 : 1e9);
    const int decimals = value < 1 ? 3 : (value < 10 ? 2 : (value < 100 ? 1 : 0));
    return {(mark.letter == '.' ? "" : std::string(1, mark.letter)) + fmt::format("{:.{}f}", value, decimals),
            mark.tone};
  }

  /// Across rails, a cell holds the worst of the column's adapters.
  void print_grid(std::ostream& out) const {
    std::vector<cli::Column> columns{{"RANK", cli::Align::right}, {"HOST"}};
    for (std::size_t rank = 0; rank < samples_.size(); ++rank)
      columns.push_back({std::to_string(rank), cli::Align::right});
    cli::Table table(std::move(columns));
    for (std::size_t rank = 0; rank < samples_.size(); ++rank) {
      std::vector<cli::Cell> row{rank, report_.job.members[rank].host};
      row.resize(2 + samples_.size(), std::nullopt);
      for (const Sample& sample : samples_[rank]) row[2 + sample.partner] = cell_of(sample);
      table.add_row(std::move(row));
    }
    table.print(out, 2);
  }

  /// A host's mark is that of its median pair, so that a bad partner does not colour it.
  void print_strips(std::ostream& out) const {
    for (std::size_t first = 0; first < samples_.size(); first += kMarksInALine) {
      const std::size_t count = std::min(kMarksInALine, samples_.size() - first);
      out << fmt::format("  {:>5} ", first);
      for (std::size_t i = 0; i < count; ++i) {
        const std::vector<Sample>& samples = samples_[first + i];
        const Mark mark = samples.empty() ? Mark{'-', Tone::dim} : mark_of(samples[(samples.size() - 1) / 2].badness);
        out << (i % 10 == 0 ? " " : "") << paint({&mark.letter, 1}, mark.tone);
      }
      out << "  from " << report_.names[first] << '\n';
    }
  }

  const MatrixReport& report_;
  Metric metric_;
  const Rail& rail_;
  double tolerance_;
  std::optional<double> usual_;
  std::optional<double> link_;
  std::vector<std::vector<Sample>> samples_;  // by rank, best first
};

}  // namespace

void print_heat_maps(std::ostream& out, const MatrixReport& report, Metric metric) {
  if (report.job.outcomes.empty()) return;
  const bool is_grid = report.names.size() <= kSmallJob;
  const bool is_time = metric == Metric::round_trip;
  const double tolerance = is_time ? report.tolerance.round_trip : report.tolerance.bandwidth;
  const std::string what = is_time ? fmt::format("Median full round trip ({}, {})", word(report.test.operation),
                                                 counted(report.test.bytes, "byte"))
                                   : "Bandwidth in the slower direction";
  const char* unit = is_time ? ", in microseconds" : ", in GB/s";
  out << '\n'
      << paint(what + (is_grid ? unit : ", one mark for each rank"), Tone::heading) << '\n'
      << fmt::format("{}+ over {:.1f} times as slow as is typical   # over {:g} times   X failed   - not measured\n",
                     is_grid ? "" : ". typical   ", std::sqrt(tolerance), tolerance);
  const Typical typical(report.job.outcomes, metric);
  for (unsigned rail = 0; rail < report.job.rails.size(); ++rail) {
    if (const HeatMap map(report, metric, typical, rail); !map.empty()) map.print(out);
  }
}

}  // namespace fabric_inspect::rtt
