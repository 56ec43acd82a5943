#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "checks/fabric/physical/error_rates.hpp"
#include "tui/views/cables.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {

namespace {

struct SignalRow {
  std::string name;
  std::vector<Line> by_end;
};

/// Counts fall by powers of ten from bin to bin, so the scale is logarithmic. A bin that is not empty shows.
double bin_height(double blocks, double most) {
  return blocks < 1 ? 0 : std::log10(10 * blocks) / std::log10(10 * most);
}

class SignalRows {
 public:
  SignalRows(const Scene& scene, std::span<const Group> ends) : time_(scene.time()) {
    const monitor::SweepObservation now(*scene.frame.sweep);
    for (const Group& end : ends) ends_.push_back(&now.gauges(scene.topology().ports[end.slots.front()]));
  }

  /// What shows how the link is doing comes first.
  std::vector<SignalRow> list() {
    add_absences();
    add("Raw, effective, symbol BER", ReadingKind::physical, draw_rates);
    add("FEC histogram", ReadingKind::physical, draw_histogram);
    add_lanes(Gauge::lane_raw_ber, "{:.0e}");
    for (const Gauge gauge : {Gauge::rx_power, Gauge::tx_power, Gauge::tx_bias}) add_lanes(gauge, "{:5.1f}");
    for (const Gauge gauge :
         {Gauge::module_temperature, Gauge::down_status, Gauge::link_down_reason, Gauge::link_down_side})
      add_gauge(gauge);
    add_bins();
    for (const Gauge gauge :
         {Gauge::phy_fec, Gauge::plr_retries, Gauge::module_vendor, Gauge::module_part, Gauge::module_serial,
          Gauge::module_kind, Gauge::module_length, Gauge::module_firmware, Gauge::module_voltage})
      add_gauge(gauge);
    for (const ReadingKind kind : {ReadingKind::physical, ReadingKind::module}) {
      add(fmt::format("Age of the {}", info(kind).noun), kind, [&](const Gauges& read) {
        return Line(describe_duration(std::max<Duration>(time_ - read.read_at, {})), Tone::dim);
      });
    }
    return std::move(rows_);
  }

 private:
  /// A row that neither end has anything for is left out.
  void add(std::string name, ReadingKind kind, const std::function<Line(const Gauges&)>& draw) {
    SignalRow row{std::move(name)};
    for (const GaugeReadings* end : ends_) row.by_end.push_back((*end)[kind] ? draw(*(*end)[kind]) : Line());
    if (std::ranges::any_of(row.by_end, [](const Line& line) { return line.width() > 0; }))
      rows_.push_back(std::move(row));
  }

  void add_absences() {
    for (const ReadingKind kind : {ReadingKind::physical, ReadingKind::module}) {
      if (std::ranges::none_of(ends_, [&](const GaugeReadings* end) { return (*end)[kind].missing().has_value(); }))
        continue;
      SignalRow& row = rows_.emplace_back(SignalRow{fmt::format("No {}", info(kind).noun)});
      for (const GaugeReadings* end : ends_)
        row.by_end.push_back((*end)[kind].missing() ? Line((*end)[kind].why_missing().detail, Tone::warning) : Line());
    }
  }

  void add_gauge(Gauge gauge) {
    add(std::string(info(gauge).name), info(gauge).reading,
        [=](const Gauges& read) { return Line(read.describe(gauge)); });
  }

  void add_lanes(Gauge gauge, std::string_view format) {
    add(std::string(info(gauge).name), info(gauge).reading, [=](const Gauges& read) {
      std::vector<std::string> lanes;
      for (const std::optional<double> value : read.numbers(gauge))
        lanes.push_back(value ? fmt::format(fmt::runtime(format), *value) : "    -");
      return Line(join(lanes, " "));
    });
  }

  void add_bins() {
    constexpr int widest_bar = 14;
    constexpr std::size_t most_bins = 21;
    for (std::size_t errors = 0; errors < most_bins; ++errors) {
      add("Blocks with " + counted(errors, "error"), ReadingKind::physical, [=](const Gauges& read) {
        const auto blocks = read.numbers(Gauge::fec_histogram), bins = read.numbers(Gauge::fec_bin_errors);
        const auto bin =
            bins.empty()
                ? errors
                : static_cast<std::size_t>(std::ranges::find(bins, static_cast<double>(errors)) - bins.begin());
        if (bin >= blocks.size() || !blocks[bin]) return Line();
        Line line = Line(brief_number(*blocks[bin])).fit(6, Align::right).add(" ");
        const double length = std::ceil(widest_bar * bin_height(*blocks[bin], *std::ranges::max(blocks)));
        for (int i = 0; i < length; ++i) line.add(level_symbol(1), Tone::dim);
        return line;
      });
    }
  }

  static Line draw_rates(const Gauges& read) {
    std::vector<std::string> rates;
    for (const checks::BerKind kind : checks::kBerKinds) {
      const std::optional<double> ber = read.number(gauge_of(kind));
      rates.push_back(ber ? checks::describe_ber(*ber) : "-");
    }
    return std::ranges::count(rates, "-") == std::ssize(rates) ? Line() : Line(join(rates, " "));
  }

  static Line draw_histogram(const Gauges& read) {
    const auto blocks = read.numbers(Gauge::fec_histogram);
    Line line;
    for (const std::optional<double> count : blocks) {
      count >= 1 ? line.add(level_symbol(bin_height(*count, *std::ranges::max(blocks)))) : line.add("·", Tone::dim);
    }
    return line;
  }

  WallTime time_;
  std::vector<const GaugeReadings*> ends_;
  std::vector<SignalRow> rows_;
};

}  // namespace

Sheet link_signal_sheet(const ViewContext& context, std::span<const Group> ends) {
  const auto rows = share(SignalRows(context.scene, ends).list());
  Sheet sheet{.size = static_cast<Row>(rows->size()), .usual_order = {"signal"}};
  sheet.columns.push_back(
      text_column("SIGNAL", essential, 22, 28, [rows](Row row) { return Line((*rows)[row].name); }));
  for (std::size_t end = 0; end < ends.size(); ++end) {
    sheet.columns.push_back(
        text_column(ends[end].name, essential, 23, 60, [rows, end](Row row) { return (*rows)[row].by_end[end]; }));
  }
  sheet.subject = [](Row row) { return Subject{.detail = row}; };
  sheet.describe = [rows](Row row, Filter& filter) { filter.add((*rows)[row].name); };
  sheet.when_empty = "Nothing is known of this link's signal.";
  return sheet;
}

}  // namespace fabric_inspect::tui
