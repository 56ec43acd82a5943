// Columns that several views have.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "tui/model/usage.hpp"
#include "tui/widgets/sheet.hpp"

namespace fabric_inspect::tui {

using enum Column::Need;

/// Rows that the closures of one sheet share.
template <class Item>
using Rows = std::shared_ptr<const std::vector<Item>>;

template <class Item>
Rows<Item> share(std::vector<Item> items) {
  return std::make_shared<const std::vector<Item>>(std::move(items));
}

using UsageOf = std::function<Usage(Row)>;
using SlotOf = std::function<Slot(Row)>;
using SlotsOf = std::function<std::span<const Slot>(Row)>;

Column text_column(std::string heading, Column::Need need, int least_width, int most_width,
                   std::function<Line(Row)> draw, SortKey key = {});
Column number_column(std::string heading, Column::Need need, int width, std::function<Line(Row)> draw,
                     SortKey key = {});
/// For rows that are in order of name.
Column name_column(std::string heading, int widest, std::function<std::string(Row)> name_of);

/// A name that is too long is cut, never the port's number.
Column port_column(const TopologyIndex& index, const SlotOf& slot_of);
Column peer_column(const TopologyIndex& index, const SlotOf& slot_of, Column::Need need, int widest);
Column rate_column(const TopologyIndex& index, const SlotOf& slot_of);

/// Rates, bars, the stall, a sparkline and the state.
void add_usage_columns(Sheet& sheet, const ViewContext& context, const UsageOf& usage_of, const SlotsOf& slots_of,
                       bool counts_ports);

/// So that a filter finds "errors", "stale" or "down".
void describe_state(Filter& filter, const Usage& usage);

Subject link_subject(const Scene& scene, Slot end, std::uint64_t detail = 0);

/// "4102", "4102 +1", or nothing.
std::string jobs_on(const Scene& scene, std::optional<std::uint32_t> host);

/// "8× 4xNDR", or "7× 4xNDR +1" where the rest differ.
Line describe_rates(const Scene& scene, std::span<const Slot> slots);

Tone alarm_tone(double share);

}  // namespace fabric_inspect::tui
