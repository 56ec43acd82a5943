// What the keys do and what the screen shows, with no terminal in sight.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "tui/keys.hpp"
#include "tui/model/playback.hpp"
#include "tui/widgets/page.hpp"

namespace fabric_inspect::tui {

class Dashboard {
 public:
  Dashboard(Playback& playback, View view, Unit unit) : playback_(playback), view_(view), unit_(unit) {}

  /// Takes the playback's newest scene. Comes before anything else, and after every input.
  void update(Size size);

  void press(std::string_view key);
  void click(Point point);
  void scroll(int rows);

  /// As many lines as the screen has.
  Lines draw(WallTime now);

  const Playback::Status& status() const { return status_; }
  bool wants_to_quit() const { return wants_to_quit_; }

 private:
  enum class Mode : std::uint8_t { browsing, help, order_menu, filter_prompt, time_prompt };
  static constexpr int kMenuWidth = 14;

  Place& place() { return opened_.empty() ? places_[static_cast<std::size_t>(view_)] : opened_.back(); }
  ViewContext context() const { return {*status_.scene, unit_}; }
  Page& page();

  // dashboard.cpp
  void act(Action action, std::string_view key);
  void act_on_page(Action action);
  void act_on_playback(Action action);
  void press_in_help(std::string_view key);
  void press_in_menu(std::string_view key);
  void press_in_prompt(std::string_view key);
  void show(View view);
  void open();
  void go_back();
  void change_order(int by);
  void go_to_typed_time();

  // dashboard_screen.cpp
  Lines draw_top(WallTime now);
  Line draw_clock(WallTime now) const;
  std::size_t tab_count() const;
  Line draw_tabs();
  Lines draw_body();
  Line draw_bottom();
  std::optional<View> tab_at(int x) const;
  Lines notices() const;
  int top_height() const;
  Size body_size() const;

  Playback& playback_;
  Playback::Status status_;
  Size size_;
  View view_;
  Unit unit_;
  std::array<Place, kWords<View>.size()> places_;
  std::deque<Place> opened_;
  std::unique_ptr<Page> page_;  // made when it is needed
  Mode mode_ = Mode::browsing;
  int help_top_ = 0;
  Place before_menu_;
  std::string typed_time_;
  std::string complaint_;  // until the next key
  bool wants_to_quit_ = false;
};

}  // namespace fabric_inspect::tui
