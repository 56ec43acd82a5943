// The part of the screen between the tabs and the keys.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tui/views/views.hpp"

namespace fabric_inspect::tui {

/// Where the user is on a page. Pages are made anew for every scene; this stays.
struct Place {
  Subject opened;  // nothing on a view's own page
  Side side = Side::parts;
  std::string filter;
  std::string order;  // by name, since columns come and go; empty for the usual one
  bool is_reversed = false;
  /// Until the user moves, the selection stays on the top row and shows whatever comes first.
  std::optional<Subject> followed;
  int top = 0;
  int cursor = 0;

  /// Whoever sorts wants to see what comes first.
  void sort_by(std::string name, bool reversed) {
    order = std::move(name);
    is_reversed = reversed;
    followed.reset();
  }
};

enum class Move : std::uint8_t { up, down, left, right, page_up, page_down, first, last };

/// The scene and the place outlast it.
class Page {
 public:
  virtual ~Page() = default;

  /// After the place's filter or order has changed.
  virtual void rearrange() = 0;
  virtual Lines draw() = 0;
  virtual void move(Move move) = 0;
  virtual void scroll(int rows) = 0;
  /// True where it hit what was selected already.
  virtual bool click(Point point) = 0;

  /// "12/600".
  virtual std::string whereabouts() const = 0;
  virtual Subject selected() const = 0;
  /// The usual one first.
  virtual std::vector<std::string> order_names() const = 0;
};

std::unique_ptr<Page> table_page(Sheet sheet, const TopologyIndex& index, Place& place, Size size);
std::unique_ptr<Page> map_page(const ViewContext& context, Place& place, Size size);

}  // namespace fabric_inspect::tui
