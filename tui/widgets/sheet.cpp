#include "tui/widgets/sheet.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect::tui {
namespace {

std::optional<std::vector<std::string>> hosts_in(std::string_view word) try {
  return word.find(']') == std::string_view::npos ? std::nullopt : std::optional(jobs::expand_host_list(word));
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

Filter::Filter(std::string_view text, const TopologyIndex& index)
    : index_(index), wants_guids_(contains_ignoring_case(text, "0x")) {
  for (const std::string_view each : split(text)) {
    if (const auto hosts = hosts_in(each)) {
      host_lists_.emplace_back(*hosts);
    } else {
      words_.push_back(lower_case(each));
    }
  }
}

void Filter::add(std::string_view text) { (row_ += ' ') += text; }

void Filter::add_node(NodeIndex node) {
  // Any digit is in some GUID, so they count only when asked for.
  if (wants_guids_) add(to_string(index_.topology->fabric.nodes[node].id));
  add(index_.names[node]);
}

void Filter::add_link(Slot end) {
  for (const auto slot : {std::optional(end), index_.peers[end]}) {
    if (!slot) continue;
    add_node(index_.node_of(*slot));
    (row_ += ':') += std::to_string(index_.topology->ports[*slot].port);
  }
  if (const auto former = index_.former_peers.find(end); former != index_.former_peers.end()) add(former->second.name);
}

bool Filter::matches() {
  const std::string row = lower_case(row_);
  row_.clear();
  const auto names_one_of = [&](const jobs::HostIndex& hosts) {
    return std::ranges::any_of(split(row, " :"), [&](std::string_view name) { return hosts.contains(name); });
  };
  return std::ranges::all_of(host_lists_, names_one_of) &&
         std::ranges::all_of(words_, [&](const std::string& each) { return row.find(each) != std::string::npos; });
}

std::vector<Order> Sheet::orders() const {
  std::vector<Order> orders{usual_order};
  for (const Column& column : columns) {
    if (column.key) orders.push_back({column.heading, column.key});
  }
  return orders;
}

Arrangement::Arrangement(const Sheet& sheet, Filter filter, const Order& order, bool is_reversed) {
  entries_.reserve(sheet.size);
  for (Row row = 0; row < sheet.size; ++row) {
    if (!filter.empty()) {
      sheet.describe(row, filter);
      if (!filter.matches()) continue;
    }
    const double key = order.key ? order.key(row) : 0;
    entries_.push_back(is_reversed ? Entry(key, -std::int64_t{row}) : Entry(-key, row));
  }
}

Row Arrangement::operator[](std::size_t place) const {
  if (place < first_sorted_ || place >= end_sorted_) sort_around(place);
  return static_cast<Row>(std::abs(entries_[place].second));
}

std::optional<std::size_t> Arrangement::find(const std::function<bool(Row)>& test) const {
  std::optional<Entry> first;
  for (const Entry& entry : entries_) {
    if ((!first || entry < *first) && test(static_cast<Row>(std::abs(entry.second)))) first = entry;
  }
  if (!first) return std::nullopt;
  return std::ranges::count_if(entries_, [&](const Entry& entry) { return entry < *first; });
}

/// Each time it sorts more, so that to go through all rows costs no more than a few sorts.
void Arrangement::sort_around(std::size_t place) const {
  const std::size_t reach = std::max<std::size_t>(256, 2 * (end_sorted_ - first_sorted_));
  first_sorted_ = place - std::min(place, reach);
  end_sorted_ = std::min(size(), place + reach);
  const auto first = entries_.begin() + static_cast<std::ptrdiff_t>(first_sorted_);
  const auto end = entries_.begin() + static_cast<std::ptrdiff_t>(end_sorted_);
  std::ranges::nth_element(entries_, end);
  std::nth_element(entries_.begin(), first, end);
  std::sort(first, end);
}

std::vector<int> lay_out(const std::vector<Column>& columns, int width) {
  std::vector<std::size_t> by_need(columns.size());
  std::iota(by_need.begin(), by_need.end(), 0);
  std::ranges::stable_sort(by_need, std::greater{}, [&](std::size_t i) { return columns[i].need; });

  std::vector<int> widths(columns.size());
  int spare = width + kColumnGap;
  for (const std::size_t i : by_need) {
    const int wanted = columns[i].least_width + kColumnGap;
    if (wanted > spare && columns[i].need != Column::Need::essential) continue;
    widths[i] = columns[i].least_width;
    spare -= wanted;
  }
  const auto can_grow = [&](std::size_t i) { return widths[i] > 0 && widths[i] < columns[i].most_width; };
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    // Bars that are compared stay equally long, so only text gets the last few columns.
    const bool is_enough_for_all = std::ranges::count_if(by_need, can_grow) <= spare;
    for (const std::size_t i : by_need) {
      if (spare <= 0 || !can_grow(i) || (!is_enough_for_all && columns[i].align == Align::right)) continue;
      ++widths[i];
      --spare;
      has_grown = true;
    }
  }
  return widths;
}

}  // namespace fabric_inspect::tui
