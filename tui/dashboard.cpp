#include "tui/dashboard.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/moment.hpp"

namespace fabric_inspect::tui {
namespace {

constexpr std::array kIntervals{0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0};

Duration next_interval(Duration interval, bool is_longer) {
  const double seconds = to_seconds(interval);
  const auto next = is_longer ? std::ranges::upper_bound(kIntervals, seconds * 1.01)
                              : std::ranges::lower_bound(kIntervals, seconds * 0.99);
  if (next == (is_longer ? kIntervals.end() : kIntervals.begin())) return interval;
  return from_seconds(is_longer ? *next : next[-1]);
}

/// Gives false for a key that edits nothing.
bool edit(std::string& text, std::string_view key) {
  constexpr std::size_t longest = 200;
  const auto is_continuation = [](char byte) { return (byte & 0xC0) == 0x80; };
  if (key == "Backspace") {
    while (!text.empty() && is_continuation(text.back())) text.pop_back();
    if (!text.empty()) text.pop_back();
  } else if (key == "Ctrl-U") {
    text.clear();
  } else if (key == "Space" || std::all_of(key.begin() + 1, key.end(), is_continuation)) {
    if (text.size() < longest) text += key == "Space" ? " " : key;
  } else {
    return false;
  }
  return true;
}

}  // namespace

void Dashboard::update(Size size) {
  Playback::Status status = playback_.status();
  if (status.scene != status_.scene || size != size_) page_.reset();
  status_ = std::move(status);
  size_ = size;
}

Page& Dashboard::page() {
  if (page_) return *page_;
  Size size = body_size();
  if (mode_ == Mode::order_menu) size.width = std::max(1, size.width - kMenuWidth);
  if (opened_.empty() && view_ == View::map) {
    page_ = map_page(context(), place(), size);
  } else {
    Sheet sheet = opened_.empty() ? sheet_of(view_, context()) : details_sheet(context(), place().opened, place().side);
    page_ = table_page(std::move(sheet), *status_.scene->index, place(), size);
  }
  return *page_;
}

void Dashboard::press(std::string_view key) {
  complaint_.clear();
  if (mode_ == Mode::help) return press_in_help(key);
  if (mode_ == Mode::order_menu) return press_in_menu(key);
  if (mode_ != Mode::browsing) return press_in_prompt(key);
  if (const auto action = action_of(key)) act(*action, key);
}

void Dashboard::act(Action action, std::string_view key) {
  const auto view_after = [this](std::size_t count) {
    return static_cast<View>((static_cast<std::size_t>(view_) + count) % tab_count());
  };
  switch (action) {
    case Action::quit: wants_to_quit_ = true; break;
    case Action::help:
      mode_ = Mode::help;
      help_top_ = 0;
      break;
    case Action::next_view: show(view_after(1)); break;
    case Action::previous_view: show(view_after(tab_count() - 1)); break;
    case Action::numbered_view: show(key == "0" ? View::cables : static_cast<View>(key.front() - '1')); break;
    case Action::back: go_back(); break;
    case Action::units:
      unit_ = unit_ == Unit::bits ? Unit::bytes : Unit::bits;
      page_.reset();
      break;
    default:
      act_on_playback(action);
      if (status_.scene) act_on_page(action);
  }
}

void Dashboard::act_on_page(Action action) {
  switch (action) {
    case Action::up: page().move(Move::up); break;
    case Action::down: page().move(Move::down); break;
    case Action::page_up: page().move(Move::page_up); break;
    case Action::page_down: page().move(Move::page_down); break;
    case Action::first: page().move(Move::first); break;
    case Action::last: page().move(Move::last); break;
    case Action::left:
    case Action::right:
      if (opened_.empty()) return page().move(action == Action::left ? Move::left : Move::right);
      page_.reset();
      place() = {.opened = place().opened, .side = action == Action::left ? Side::parts : Side::counters};
      break;
    case Action::open: open(); break;
    case Action::filter: mode_ = Mode::filter_prompt; break;
    case Action::go_to:
      mode_ = Mode::time_prompt;
      typed_time_.clear();
      break;
    case Action::choose_order:
      before_menu_ = place();
      mode_ = Mode::order_menu;
      page_.reset();
      break;
    case Action::next_order: change_order(1); break;
    case Action::previous_order: change_order(-1); break;
    case Action::reverse:
      place().sort_by(place().order, !place().is_reversed);
      page().rearrange();
      break;
    default: break;
  }
}

void Dashboard::act_on_playback(Action action) {
  constexpr int leap = 60;
  switch (action) {
    case Action::pause: playback_.set_paused(!status_.is_paused); break;
    case Action::slower: playback_.set_interval(next_interval(status_.interval, true)); break;
    case Action::faster: playback_.set_interval(next_interval(status_.interval, false)); break;
    case Action::step_back: playback_.step(-1); break;
    case Action::step_on: playback_.step(1); break;
    case Action::leap_back: playback_.step(-leap); break;
    case Action::leap_on: playback_.step(leap); break;
    default: return;
  }
  const bool is_back = action == Action::step_back || action == Action::leap_back;
  if (is_back && status_.is_live && status_.frame > 0 && status_.scene->time() <= status_.span.first) {
    complaint_ = "Earlier frames are not in memory. --replay shows all that --record kept.";
  }
}

void Dashboard::press_in_help(std::string_view key) {
  const auto action = action_of(key);
  if (action == Action::up || action == Action::page_up) return scroll(action == Action::up ? -1 : -size_.height);
  if (action == Action::down || action == Action::page_down) return scroll(action == Action::down ? 1 : size_.height);
  mode_ = Mode::browsing;
  wants_to_quit_ = action == Action::quit;
}

void Dashboard::press_in_menu(std::string_view key) {
  const auto action = action_of(key);
  if (action == Action::up || action == Action::down) return change_order(action == Action::up ? -1 : 1);
  if (action == Action::back) place() = before_menu_;
  mode_ = Mode::browsing;
  wants_to_quit_ = action == Action::quit;
  page_.reset();
}

void Dashboard::press_in_prompt(std::string_view key) {
  const bool is_filter = mode_ == Mode::filter_prompt;
  std::string& text = is_filter ? place().filter : typed_time_;
  if (key == "Enter" || key == "Esc") mode_ = Mode::browsing;
  if (key == "Enter" && !is_filter) go_to_typed_time();
  if (edit(text, key == "Esc" ? "Ctrl-U" : key)) {
    if (is_filter && page_) page_->rearrange();
  } else if (const auto action = action_of(key); is_filter && (action == Action::up || action == Action::down)) {
    act_on_page(*action);
  }
}

void Dashboard::go_to_typed_time() {
  if (trim(typed_time_).empty()) return;
  try {
    playback_.go_to(cli::parse_moment(typed_time_, status_.span, status_.scene->time()));
  } catch (const InputError& error) {
    complaint_ = error.what();
  }
}

void Dashboard::click(Point point) {
  const Mode mode = std::exchange(mode_, Mode::browsing);
  if (mode == Mode::help || !status_.scene) return;
  const int y = point.y - top_height();
  if (mode == Mode::order_menu) {
    const std::vector<std::string> names = page().order_names();
    if (point.x < kMenuWidth && y >= 1 && y <= std::ssize(names)) place().sort_by(names[y - 1], false);
    page_.reset();
  } else if (y == -1) {
    show(tab_at(point.x).value_or(view_));
  } else if (y >= 0 && y < body_size().height && page().click({point.x, y})) {
    open();
  }
}

void Dashboard::scroll(int rows) {
  if (mode_ == Mode::help) {
    help_top_ += rows;
  } else if (status_.scene) {
    page().scroll(rows);
  }
}

void Dashboard::show(View view) {
  page_.reset();
  opened_.clear();
  // One filter serves all views, so that a host can be looked at from every side.
  const std::string filter = place().filter;
  view_ = view;
  place().filter = filter;
}

void Dashboard::open() {
  Subject subject = page().selected();
  if (subject.kind == Subject::Kind::none) return;
  place().followed = subject;
  page_.reset();
  opened_.push_back({.opened = std::move(subject)});
}

void Dashboard::go_back() {
  page_.reset();
  if (!place().filter.empty()) {
    place().filter.clear();
  } else if (!opened_.empty()) {
    opened_.pop_back();
  } else {
    place().followed.reset();
  }
}

void Dashboard::change_order(int by) {
  const std::vector<std::string> names = page().order_names();
  const auto count = std::ssize(names);
  const auto current = (std::ranges::find(names, place().order) - names.begin()) % count;
  place().sort_by(names[(current + by + count) % count], false);
  page().rearrange();
}

}  // namespace fabric_inspect::tui
