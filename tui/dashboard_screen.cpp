// The dashboard's own lines, around the page.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "tui/dashboard.hpp"
#include "tui/views/cables.hpp"
#include "tui/widgets/header.hpp"

namespace fabric_inspect::tui {
namespace {

std::string tab_title(View view) {
  std::string title = fmt::format(" {} ", word(view));
  title[1] = static_cast<char>(std::toupper(title[1]));
  return title;
}

Lines draw_order_menu(const std::vector<std::string>& names, const std::string& chosen, int width) {
  const bool is_usual = std::ranges::count(names, chosen) == 0;
  Lines lines{{"Sort by", Tone::heading}};
  for (const std::string& name : names) {
    const bool is_chosen = name == (is_usual ? names.front() : chosen);
    lines.push_back(Line((is_chosen ? "›" : " ") + name).fit(width));
    if (is_chosen) lines.back().invert();
  }
  return lines;
}

}  // namespace

Lines Dashboard::draw(WallTime now) {
  Lines lines;
  if (mode_ == Mode::help) {
    lines = draw_help(size_.width);
    help_top_ = std::clamp(help_top_, 0, std::max(0, static_cast<int>(lines.size()) - size_.height + 1));
    lines.erase(lines.begin(), lines.begin() + std::min<std::ptrdiff_t>(help_top_, std::ssize(lines)));
  } else if (!status_.scene) {
    const std::string progress =
        status_.nodes_found == 0 ? "" : ", " + counted(status_.nodes_found, "node") + " so far";
    lines = {Line("ibtop  ", Tone::heading)
                 .add(status_.is_live ? "taking the first readings" + progress : "opening the recording")};
  } else {
    lines = draw_top(now);
    append(lines, draw_body());
  }
  lines.resize(std::max(0, size_.height - 1));
  lines.push_back(draw_bottom());
  for (Line& line : lines) line.fit(size_.width);
  return lines;
}

Lines Dashboard::notices() const {
  const bool shows_all = view_ == View::events && opened_.empty();
  Lines lines = draw_notices(*status_.scene, {size_.width, shows_all ? size_.height / 2 : size_.height / 12});
  if (status_.unrecorded > 0) {
    lines.emplace_back("Another program holds the recording: " +
                           counted(status_.unrecorded, "frame waits", "frames wait") + " in memory",
                       Tone::warning);
  }
  return lines;
}

int Dashboard::top_height() const { return 3 + static_cast<int>(notices().size()); }
Size Dashboard::body_size() const { return {size_.width, std::max(1, size_.height - top_height() - 1)}; }

Lines Dashboard::draw_top(WallTime now) {
  const Scene& scene = *status_.scene;
  const bool is_wide = size_.width >= 120;
  const Line health = describe_health(scene), traffic = describe_traffic(context(), is_wide ? 30 : 0);
  Lines lines{spread(describe_fabric(scene), traffic, size_.width), spread(health, draw_clock(now), size_.width)};
  append(lines, notices());
  lines.push_back(draw_tabs());
  return lines;
}

Line Dashboard::draw_clock(WallTime now) const {
  const Sweep& sweep = *status_.scene->frame.sweep;
  const bool is_wide = size_.width >= 120;
  const std::string interval = describe_duration(status_.interval);
  const Line took = Line("sweep ", Tone::dim).add(describe_duration(from_seconds(sweep.seconds)));
  Line line;
  if (status_.is_paused) line.add(Line(status_.is_seeking ? "seeking" : "paused", Tone::warning).invert()).add(" ");
  if (!status_.is_live) {
    const std::string time = date_and_time(sweep.time);
    line.add(is_wide ? time : time.substr(0, 19))
        .add(fmt::format(" replay {}/{}", status_.frame + 1, status_.frames), Tone::dim);
    return is_wide ? line.add_item(took).add(", a frame every " + interval, Tone::dim) : line;
  }
  const auto age = std::chrono::floor<std::chrono::seconds>(std::max(now - sweep.time, WallTime::duration{}));
  const bool is_late = !status_.is_paused && age > 2 * status_.interval + std::chrono::seconds(1);
  if (is_wide || status_.is_paused) line.add(time_of_day(sweep.time)).add("  ");
  line.add(took).add_item({(age.count() < 60 ? fmt::format("{} s", age.count()) : describe_duration(age)) + " ago",
                           is_late ? Tone::bad : Tone::plain});
  return status_.is_paused && !is_wide ? line : line.add(", every " + interval, Tone::dim);
}

/// The last is that of the cables, which a narrow screen has no room for while it would be empty.
std::size_t Dashboard::tab_count() const {
  const bool shows_cables = view_ == View::cables || (status_.scene && has_physical_readings(*status_.scene));
  return kWords<View>.size() - (shows_cables ? 0 : 1);
}

Line Dashboard::draw_tabs() {
  Line tabs;
  for (std::size_t number = 0, count = tab_count(); number < count; ++number) {
    const auto view = static_cast<View>(number);
    tabs.add(view == view_ ? Line(tab_title(view), Tone::heading).invert() : Line(tab_title(view)));
  }
  Line state(page().whereabouts(), Tone::dim);
  const std::vector<std::string> orders = page().order_names();
  const std::string order = std::ranges::count(orders, place().order) > 0 ? place().order : orders.front();
  Line longer = Line(order + (place().is_reversed ? ", reversed  " : "  "), Tone::dim).add(state);
  if (tabs.width() + longer.width() < size_.width) state = longer;
  return tabs.width() + state.width() < size_.width ? spread(tabs, state, size_.width) : tabs;
}

std::optional<View> Dashboard::tab_at(int x) const {
  for (const View view : values_of<View>()) {
    x -= static_cast<int>(tab_title(view).size());
    if (x < 0 && static_cast<std::size_t>(view) < tab_count()) return view;
  }
  return std::nullopt;
}

Lines Dashboard::draw_body() {
  Lines body = page().draw();
  if (mode_ != Mode::order_menu) return body;
  Lines menu = draw_order_menu(page().order_names(), place().order, kMenuWidth - 2);
  menu.resize(body_size().height);
  body.resize(menu.size());
  for (std::size_t y = 0; y < menu.size(); ++y) menu[y].fit(kMenuWidth - 1).add("│", Tone::dim).add(body[y]);
  return menu;
}

Line Dashboard::draw_bottom() {
  const auto prompt = [&](std::string_view label, const std::string& text, std::string_view hint) {
    return Line(label, Tone::heading).add(text).add(Line(" ").invert()).add(hint, Tone::dim);
  };
  if (!complaint_.empty()) return {complaint_, Tone::bad};
  switch (mode_) {
    case Mode::help: return {"Up and Down scroll; any other key goes back", Tone::dim};
    case Mode::order_menu: return {"Up and Down choose, Enter keeps, Esc cancels", Tone::dim};
    case Mode::filter_prompt: return prompt("Filter: ", place().filter, "  Enter keeps, Esc clears");
    case Mode::time_prompt: return prompt("Go to: ", typed_time_, "  03:10, 2026-03-01 03:10, -10m or +90s");
    case Mode::browsing: break;
  }
  Line line;
  if (!place().filter.empty()) line.add(Line("filter: " + place().filter, Tone::warning).invert()).add("  ");
  if (!opened_.empty()) line.add("Esc", Tone::heading).add(" back  ", Tone::dim);
  if (!opened_.empty() && (place().opened.kind != Subject::Kind::link || has_physical_readings(*status_.scene))) {
    const bool shows_parts = place().side == Side::parts;
    line.add(shows_parts ? "→" : "←", Tone::heading).add(shows_parts ? " counters  " : " parts  ", Tone::dim);
  }
  return line.add(draw_main_keys(size_.width - line.width()));
}

}  // namespace fabric_inspect::tui
