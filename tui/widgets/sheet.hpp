// A view as a table: the dashboard scrolls it, and batch mode prints it. Only the rows in sight are ever drawn.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tui/model/scene.hpp"

namespace fabric_inspect::tui {

/// What a row stands for, from one frame to the next, and what Enter opens.
struct Subject {
  enum class Kind : std::uint8_t { none, host, switch_, link, job };
  Kind kind = Kind::none;
  PortKey port;
  std::string name;
  std::uint64_t detail = 0;  // tells apart the rows about one thing
  friend bool operator==(const Subject&, const Subject&) = default;
};

/// A scene, and how to show it. The scene outlasts all that is made from this.
struct ViewContext {
  const Scene& scene;
  Unit unit = Unit::bits;
  bool is_batch = false;
};

/// Matches rows that hold every one of its words, in any letter case. A word such as gpu[01-04] stands for any of those
/// names.
class Filter {
 public:
  Filter(std::string_view text, const TopologyIndex& index);

  bool empty() const { return words_.empty() && host_lists_.empty(); }
  void add(std::string_view text);
  void add_node(NodeIndex node);
  /// Both of its ends.
  void add_link(Slot end);
  /// Judges what was added, and forgets it.
  bool matches();

 private:
  const TopologyIndex& index_;
  std::vector<std::string> words_;
  std::vector<jobs::HostIndex> host_lists_;
  bool wants_guids_;
  std::string row_;
};

using Row = std::uint32_t;
/// The greatest comes first.
using SortKey = std::function<double(Row)>;

struct Column {
  /// On a narrow screen the least needed go first.
  enum class Need : std::uint8_t { luxury, nice, useful, important, essential };

  std::string heading;
  Need need;
  int least_width;
  int most_width;
  Align align;
  /// The width is 0 in batch mode, which cuts nothing and draws no pictures.
  std::function<Line(Row, int width)> draw;
  SortKey key;
};

struct Order {
  std::string name;
  SortKey key;  // without one, rows stay as they are
};

struct Sheet {
  Row size = 0;
  std::vector<Column> columns;
  Order usual_order;
  std::function<Subject(Row)> subject;
  std::function<void(Row, Filter&)> describe;
  /// Above the table.
  std::function<Lines(Size)> preface;
  /// Below it, of the selected row.
  std::function<std::string(Row)> explain;
  int explanation_lines = 2;  // on a wide screen; a narrow one gives it half as many again
  /// What holds for all rows: above the table on a screen, as far as there is room, and below it in batch mode.
  std::vector<std::string> remarks;
  std::string when_empty;

  /// The usual one, then those of the columns.
  std::vector<Order> orders() const;
};

/// The rows that pass a filter, in an order. A screen shows few of them, so only those that are asked for are sorted.
class Arrangement {
 public:
  Arrangement() = default;
  Arrangement(const Sheet& sheet, Filter filter, const Order& order, bool is_reversed);

  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  Row operator[](std::size_t place) const;
  /// Of the first row that passes.
  std::optional<std::size_t> find(const std::function<bool(Row)>& test) const;

 private:
  using Entry = std::pair<double, std::int64_t>;  // the key, and the row for ties; negated as the direction needs

  void sort_around(std::size_t place) const;

  mutable std::vector<Entry> entries_;
  mutable std::size_t first_sorted_ = 0, end_sorted_ = 0;
};

/// Each column's width, 0 for those that are left out.
std::vector<int> lay_out(const std::vector<Column>& columns, int width);

inline constexpr int kColumnGap = 2;

}  // namespace fabric_inspect::tui
