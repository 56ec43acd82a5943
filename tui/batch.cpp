#include "tui/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "base/local_time.hpp"
#include "tui/widgets/header.hpp"
#include "tui/widgets/heat_map.hpp"

namespace fabric_inspect::tui {
namespace {

/// One switch to a line.
constexpr int kPrintedMapWidth = 100;

void print_line(std::ostream& out, const Line& line) {
  for (const Span& span : line.spans()) out << cli::paint(with_ascii_symbols(span.text), span.tone);
  out << '\n';
}

void print_map(std::ostream& out, const Scene& scene) {
  const std::vector<MapRow> rows = lay_out_map(scene, Filter("", *scene.index), kPrintedMapWidth);
  for (const MapRow& row : rows) print_line(out, draw_map_row(scene, row, Heat::load));
  print_line(out, rows.empty() ? Line(kEmptyMap) : draw_map_legend(Heat::load));
}

void print_sheet(std::ostream& out, Sheet sheet, const TopologyIndex& index) {
  std::erase_if(sheet.columns, [](const Column& column) { return column.heading.ends_with("HISTORY"); });
  std::vector<cli::Column> headings;
  headings.reserve(sheet.columns.size());
  for (const Column& column : sheet.columns) headings.push_back({column.heading, column.align});
  cli::Table table(std::move(headings));
  const Arrangement rows(sheet, Filter("", index), sheet.usual_order, false);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    std::vector<cli::Cell> cells;
    for (const Column& column : sheet.columns) {
      const Line cell = column.draw(rows[place], 0);
      cells.push_back(cell.width() == 0 ? cli::Cell(std::nullopt)
                                        : cli::Cell(with_ascii_symbols(cell.text()), cell.spans().front().tone));
    }
    table.add_row(std::move(cells));
  }
  sheet.size == 0 ? print_line(out, {sheet.when_empty}) : table.print(out);
  for (const std::string& remark : sheet.remarks) print_line(out, {remark, Tone::dim});
}

}  // namespace

void print_scene(std::ostream& out, const Scene& scene, std::span<const View> views, Unit unit) {
  const ViewContext context{scene, unit, true};
  print_line(out, describe_fabric(scene).add("  ").add(date_and_time(scene.time())));
  print_line(out, describe_traffic(context, 0)
                      .add("  sweep " + describe_duration(from_seconds(scene.frame.sweep->seconds)) + "  ")
                      .add(describe_health(scene)));
  for (const std::string& notice : scene.overview.notices) print_line(out, {notice, Tone::warning});
  for (const View view : views) {
    out << '\n';
    view == View::map ? print_map(out, scene) : print_sheet(out, sheet_of(view, context), *scene.index);
  }
  out << '\n';
}

void EventLog::print(std::ostream& out, const monitor::Frame& frame) {
  const std::uint64_t printed = journal_.count();
  journal_.add(frame);
  for (const auto& entry : journal_.entries()) {
    if (entry->number <= printed) continue;
    out << fmt::format("{}  {:9}  {}\n", date_and_time(entry->time), word(entry->event.kind), entry->text());
  }
}

}  // namespace fabric_inspect::tui
