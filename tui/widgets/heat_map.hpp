// One cell for each switch port, the highest tier on top.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/words.hpp"
#include "tui/widgets/sheet.hpp"

namespace fabric_inspect::tui {

/// What a cell's height shows.
enum class Heat : std::uint8_t { load, sent, received, stall };
constexpr auto words_of(Heat) { return words("load", "sent", "received", "stall"); }

struct MapRow {
  struct Label {
    int x;
    Line text;
  };
  struct Cell {
    int x;
    Slot slot;
  };
  std::vector<Label> labels;
  std::vector<Cell> cells;
};

/// Switches stand side by side as far as the width goes, and one that is wider takes several rows.
std::vector<MapRow> lay_out_map(const Scene& scene, Filter filter, int width);

Line draw_map_row(const Scene& scene, const MapRow& row, Heat heat, std::optional<Slot> selected = {});
Line draw_map_legend(Heat heat);

inline constexpr std::string_view kEmptyMap = "The map shows switches, and none is in sight.";

}  // namespace fabric_inspect::tui
