#include "tui/keys.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace fabric_inspect::tui {
namespace {

struct Binding {
  std::string_view keys;
  Action action;
  /// Both are empty where the row above tells of this one too.
  std::string_view help;
  std::string_view brief;  // for the bottom line
};

// clang-format off
constexpr auto kBindings = std::to_array<Binding>({
    {"q F10", Action::quit, "Quit", "quit"},
    {"? h F1", Action::help, "This help", "help"},
    {"Tab", Action::next_view, "Next or previous view", "view"},
    {"Shift-Tab", Action::previous_view},
    {"1 2 3 4 5 6 7 8 9", Action::numbered_view, "A view by its number; 0 is Cables"},
    {"0", Action::numbered_view},
    {"Enter", Action::open, "Open the selected row", "open"},
    {"Esc Backspace", Action::back, "Clear the filter, or go back"},
    {"Up k", Action::up, "Move; the selection then follows its row"},
    {"Down j", Action::down},
    {"PgUp", Action::page_up, "Move by a page"},
    {"PgDn", Action::page_down},
    {"Home", Action::first, "To the top, following nothing; to the end"},
    {"End", Action::last},
    {"Left", Action::left, "Parts or counters; on the map, ports"},
    {"Right", Action::right},
    {"/ F4", Action::filter, "Filter by name, job, state or 0xGUID", "filter"},
    {"F6 s", Action::choose_order, "Choose the order, or the map's measure", "sort"},
    {"<", Action::previous_order, "Previous or next order"},
    {">", Action::next_order},
    {"I", Action::reverse, "Reverse the order"},
    {"u", Action::units, "Bits or bytes"},
    {"Space", Action::pause, "Pause or resume", "pause"},
    {"+ =", Action::slower, "Longer or shorter interval", "rate"},
    {"-", Action::faster},
    {"[", Action::step_back, "One frame back or on", "step"},
    {"]", Action::step_on},
    {"{", Action::leap_back, "Sixty frames back or on"},
    {"}", Action::leap_on},
    {"g", Action::go_to, "Go to a time: 03:10, or -10m", "go to"},
});

constexpr std::array<std::string_view, 4> kGlossary{
    "LOAD is a share of the link's data rate. STALL is the share of time that the worst port could not send, or "
    "PortXmitWait ticks a second where the tick's length is unknown.",
    "STATE has a word for each error or warning that ibdoctor would give; Findings has them in full. Stalled: for 5% "
    "of the time or more. Stale: the port did not answer. Stuck: a counter is stuck at its maximum.",
    "A click selects a row, sorts by a heading or opens a tab, and a second click opens the row. The wheel scrolls.",
    "Nothing here resets a counter or changes the fabric. More: man ibtop"};
// clang-format on

std::string_view first_key(const Binding& binding) { return split(binding.keys).front(); }

/// The binding after it, where the two share their help.
const Binding* twin_of(const Binding& binding) {
  const Binding* next = &binding + 1;
  return next != kBindings.end() && next->help.empty() ? next : nullptr;
}

}  // namespace

std::optional<Action> action_of(std::string_view key) {
  for (const Binding& binding : kBindings) {
    if (std::ranges::count(split(binding.keys), key) > 0) return binding.action;
  }
  return std::nullopt;
}

Lines draw_help(int width) {
  Lines lines;
  for (const Binding& binding : kBindings) {
    if (binding.help.empty()) continue;
    const std::string twin = twin_of(binding) == nullptr ? "" : ", " + std::string(twin_of(binding)->keys);
    lines.push_back(
        Line(std::string(binding.keys) + twin, Tone::heading).fit(17, Align::right).add("  ").add(binding.help));
  }
  for (const std::string_view paragraph : kGlossary) {
    lines.emplace_back();
    append(lines, wrap(paragraph, std::min(width, 100)));
  }
  return lines;
}

Line draw_main_keys(int width) {
  Line line;
  for (const Binding& binding : kBindings) {
    if (binding.brief.empty()) continue;
    // A narrow screen keeps the keys that nobody would guess.
    if (width < 100 && binding.action == Action::open) continue;
    std::string keys(first_key(binding));
    if (twin_of(binding) != nullptr && keys.size() == 1) keys += first_key(*twin_of(binding));
    Line item = Line(keys, Tone::heading).add(" ").add(binding.brief, Tone::dim);
    const std::string_view gap = line.width() == 0 ? "" : "  ";
    if (line.width() + std::ssize(gap) + item.width() <= width) line.add(gap).add(item);
  }
  return line;
}

}  // namespace fabric_inspect::tui
