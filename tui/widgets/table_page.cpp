// A sheet that scrolls.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "tui/widgets/page.hpp"

namespace fabric_inspect::tui {
namespace {

class TablePage : public Page {
 public:
  TablePage(Sheet sheet, const TopologyIndex& index, Place& place, Size size)
      : sheet_(std::move(sheet)),
        index_(index),
        place_(place),
        size_(size),
        orders_(sheet_.orders()),
        widths_(lay_out(sheet_.columns, size.width - kMargin)),
        preface_(sheet_.preface ? sheet_.preface(size) : Lines{}),
        explanation_height_(
            !sheet_.explain || size.height < 10 ? 0 : sheet_.explanation_lines * (size.width < 120 ? 3 : 2) / 2) {
    for (const std::string& remark : sheet_.remarks) {
      if (std::ssize(preface_) < (sheet_.size == 0 ? size.height - 3 : size.height / 5))
        preface_.emplace_back(remark, Tone::dim);
    }
    TablePage::rearrange();
  }

  void rearrange() override {
    rows_ = Arrangement(sheet_, Filter(place_.filter, index_), order(), place_.is_reversed);
    const auto is_followed = [&](Row row) { return sheet_.subject(row) == *place_.followed; };
    if (const auto found = place_.followed ? rows_.find(is_followed) : 0; found && !rows_.empty()) {
      // The selection keeps its line of the screen while the rows around it change.
      const auto cursor = static_cast<int>(*found);
      if (place_.top > 0) place_.top += cursor - place_.cursor;
      place_.cursor = cursor;
    }
    keep_in_sight();
  }

  Lines draw() override {
    Lines lines = preface_;
    if (rows_.empty()) {
      lines.emplace_back();
      append(lines,
             wrap(sheet_.size == 0 ? sheet_.when_empty : "Nothing matches the filter. Esc clears it.", size_.width));
      return lines;
    }
    lines.push_back(draw_headings());
    for (int i = place_.top; i < std::min(count(), place_.top + room()); ++i) lines.push_back(draw_row(i));
    if (explanation_height_ > 0) {
      lines.resize(std::max(0, size_.height - explanation_height_));
      append(lines, wrap(sheet_.explain(rows_[place_.cursor]), size_.width, Tone::heading));
    }
    return lines;
  }

  std::string whereabouts() const override {
    if (rows_.empty()) return "";
    return with_commas(place_.cursor + 1) + "/" + with_commas(rows_.size());
  }

  void move(Move move) override {
    if (move == Move::up || move == Move::down) select(place_.cursor + (move == Move::up ? -1 : 1));
    if (move == Move::page_up || move == Move::page_down) scroll(move == Move::page_up ? -room() : room());
    if (move == Move::first || move == Move::last) select(move == Move::first ? 0 : count());
    if (move == Move::first) place_.followed.reset();
  }

  void scroll(int rows) override {
    place_.top += rows;
    select(place_.cursor + rows);
  }

  bool click(Point point) override {
    const int line = point.y - static_cast<int>(preface_.size()) - 1;
    if (line == -1) sort_by_heading_at(point.x);
    if (line < 0 || line >= room() || place_.top + line >= count()) return false;
    const bool was_selected = place_.followed && place_.cursor == place_.top + line;
    select(place_.top + line);
    return was_selected;
  }

  Subject selected() const override { return rows_.empty() ? Subject{} : sheet_.subject(rows_[place_.cursor]); }

  std::vector<std::string> order_names() const override {
    std::vector<std::string> names(orders_.size());
    std::ranges::transform(orders_, names.begin(), &Order::name);
    return names;
  }

 private:
  /// For the mark that shows the selection without inverse video.
  static constexpr int kMargin = 1;

  int count() const { return static_cast<int>(rows_.size()); }
  int room() const { return std::max(1, size_.height - static_cast<int>(preface_.size()) - 1 - explanation_height_); }

  const Order& order() const {
    const auto found = std::ranges::find(orders_, place_.order, &Order::name);
    return found == orders_.end() ? orders_.front() : *found;
  }

  void keep_in_sight() {
    place_.cursor = std::clamp(place_.cursor, 0, std::max(0, count() - 1));
    place_.top = std::clamp(place_.top, place_.cursor - room() + 1, place_.cursor);
    place_.top = std::clamp(place_.top, 0, std::max(0, count() - room()));
  }

  void select(int cursor) {
    place_.cursor = cursor;
    keep_in_sight();
    if (!rows_.empty()) place_.followed = selected();
  }

  void sort_by_heading_at(int x) {
    x -= kMargin;
    for (std::size_t i = 0; i < widths_.size() && x >= 0; ++i) {
      if (widths_[i] == 0) continue;
      x -= widths_[i] + kColumnGap;
      if (x >= 0 || !sheet_.columns[i].key) continue;
      place_.sort_by(sheet_.columns[i].heading, place_.order == sheet_.columns[i].heading && !place_.is_reversed);
      rearrange();
    }
  }

  Line join_cells(std::string_view mark, auto cell_of) const {
    Line line(mark);
    for (std::size_t i = 0; i < widths_.size(); ++i) {
      if (widths_[i] == 0) continue;
      if (line.width() > kMargin) line.add(std::string(kColumnGap, ' '));
      line.add(cell_of(sheet_.columns[i], widths_[i]).fit(widths_[i], sheet_.columns[i].align));
    }
    return line.fit(size_.width);
  }

  Line draw_headings() const {
    return join_cells(" ", [&](const Column& column, int) {
      const bool is_sorted = column.key && column.heading == place_.order;
      return Line(column.heading + (!is_sorted ? "" : place_.is_reversed ? "▲" : "▼"), Tone::heading);
    });
  }

  Line draw_row(int index) const {
    const bool is_selected = index == place_.cursor;
    Line line = join_cells(is_selected ? "›" : " ",
                           [&](const Column& column, int width) { return column.draw(rows_[index], width); });
    return is_selected ? line.invert() : line;
  }

  Sheet sheet_;
  const TopologyIndex& index_;
  Place& place_;
  Size size_;
  std::vector<Order> orders_;
  std::vector<int> widths_;
  Lines preface_;
  int explanation_height_;
  Arrangement rows_;
};

}  // namespace

std::unique_ptr<Page> table_page(Sheet sheet, const TopologyIndex& index, Place& place, Size size) {
  return std::make_unique<TablePage>(std::move(sheet), index, place, size);
}

}  // namespace fabric_inspect::tui
