// The heat map, with a cursor.
#include <algorithm>
#include <cstdlib>

#include "tui/widgets/columns.hpp"
#include "tui/widgets/heat_map.hpp"
#include "tui/widgets/page.hpp"

namespace fabric_inspect::tui {
namespace {

class MapPage : public Page {
 public:
  MapPage(const ViewContext& context, Place& place, Size size) : context_(context), place_(place), size_(size) {
    MapPage::rearrange();
  }

  void rearrange() override {
    const Scene& scene = context_.scene;
    rows_ = lay_out_map(scene, Filter(place_.filter, *scene.index), size_.width);
    const auto followed = place_.followed ? scene.topology().find(place_.followed->port) : std::nullopt;
    for (int y = 0; followed && y < count(); ++y) {
      const auto cell = std::ranges::find(rows_[y].cells, *followed, &MapRow::Cell::slot);
      if (cell != rows_[y].cells.end()) return put_cursor({cell->x, y}, 1);
    }
    put_cursor({0, 0}, 1);
  }

  Lines draw() override {
    if (rows_.empty())
      return {{}, {context_.scene.index->switches.empty() ? kEmptyMap : "Nothing matches the filter. Esc clears it."}};
    const Heat heat = from_word<Heat>(place_.order).value_or(Heat::load);
    Lines lines;
    for (int y = place_.top; y < std::min(count(), place_.top + room()); ++y) {
      lines.push_back(draw_map_row(context_.scene, rows_[y], heat, cell().slot));
    }
    lines.resize(room());
    lines.push_back(draw_map_legend(heat));
    append(lines, describe_selection());
    return lines;
  }

  std::string whereabouts() const override { return ""; }

  void move(Move move) override {
    if (rows_.empty()) return;
    const int x = cell().x, y = place_.cursor;
    if (move == Move::left && column_ > 0) --column_;
    if (move == Move::right && column_ + 1 < rows_[y].cells.size()) ++column_;
    if (move == Move::up) put_cursor({x, y - 1}, -1);
    if (move == Move::down) put_cursor({x, y + 1}, 1);
    if (move == Move::page_up || move == Move::page_down) scroll(move == Move::page_up ? -room() : room());
    if (move == Move::first) put_cursor({0, 0}, 1);
    if (move == Move::last) put_cursor({size_.width, count()}, -1);
    place_.followed = selected();
  }

  void scroll(int rows) override {
    if (rows_.empty()) return;
    place_.top += rows;
    put_cursor({cell().x, place_.cursor + rows}, rows < 0 ? -1 : 1);
    place_.followed = selected();
  }

  bool click(Point point) override {
    const int y = place_.top + point.y;
    if (point.y >= room() || y >= count() || rows_[y].cells.empty()) return false;
    const Slot before = cell().slot;
    put_cursor({point.x, y}, 1);
    place_.followed = selected();
    return cell().slot == before;
  }

  Subject selected() const override { return rows_.empty() ? Subject{} : link_subject(context_.scene, cell().slot); }
  std::vector<std::string> order_names() const override { return {kWords<Heat>.begin(), kWords<Heat>.end()}; }

 private:
  int count() const { return static_cast<int>(rows_.size()); }
  int room() const { return std::max(1, size_.height - 3); }
  const MapRow::Cell& cell() const { return rows_[place_.cursor].cells[column_]; }

  /// On the nearest cell. Past a row without any, it goes on in the given direction.
  void put_cursor(Point point, int direction) {
    if (rows_.empty()) return;
    int y = std::clamp(point.y, 0, count() - 1);
    while (rows_[y].cells.empty()) {
      if (y + direction < 0 || y + direction >= count()) direction = -direction;
      y += direction;
    }
    const std::vector<MapRow::Cell>& cells = rows_[y].cells;
    column_ =
        std::ranges::min_element(cells, {}, [&](const MapRow::Cell& each) { return std::abs(each.x - point.x); }) -
        cells.begin();
    place_.cursor = y;
    // A row more above it, which may be the tier's heading.
    place_.top = std::max(std::min(place_.top, y - 1), y - room() + 1);
    place_.top = std::clamp(place_.top, 0, std::max(0, count() - room()));
  }

  Lines describe_selection() const {
    const Scene& scene = context_.scene;
    const Slot slot = cell().slot;
    const Port& port = scene.topology().port(slot);
    const Usage usage = usage_of_link(scene, slot);
    Line ends(scene.index->place(scene.topology().ports[slot]), Tone::heading);
    if (port.peer) ends.add(" ─ " + scene.index->place(*port.peer), Tone::heading);
    if (const auto rate = scene.topology().rate(slot)) ends.add("  " + to_string(*rate));
    Line figures;
    for (const auto& [name, way] : {std::pair("sent ", usage.tx), std::pair("received ", usage.rx)}) {
      figures.add(name, Tone::dim).add(rate_figure(way.bytes_per_second, context_.unit));
      figures.add(way.share() ? " " + percent(*way.share()) : "").add("   ");
    }
    figures.add("stall ", Tone::dim).add(stall_of(scene, usage_of(scene, {&slot, 1})));
    return {ends, figures.add("   ").add(state_of(usage, false))};
  }

  ViewContext context_;
  Place& place_;
  Size size_;
  std::vector<MapRow> rows_;
  std::size_t column_ = 0;
};

}  // namespace

std::unique_ptr<Page> map_page(const ViewContext& context, Place& place, Size size) {
  return std::make_unique<MapPage>(context, place, size);
}

}  // namespace fabric_inspect::tui
