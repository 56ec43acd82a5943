#include "ibtop/outputs.hpp"

#include <iostream>

#include "base/clock.hpp"
#include "common/stop_signals.hpp"
#include "tui/batch.hpp"
#include "tui/dashboard.hpp"
#include "tui/terminal.hpp"

namespace fabric_inspect::cli {
namespace {

/// What the screen shows changes only with this, or with an input.
auto appearance(const tui::Playback::Status& status, tui::Size size, WallTime now) {
  const auto age = std::chrono::floor<std::chrono::seconds>(now - (status.scene ? status.scene->time() : now));
  return std::tuple(status.scene != nullptr,
                    status.scene && status.scene->judgement ? status.scene->judgement->time : WallTime{}, status.frame,
                    status.is_paused, status.is_seeking, status.nodes_found, size, age);
}

/// False after a hang-up.
bool pass_on(const tui::Input& input, tui::Dashboard& dashboard) {
  if (const auto* press = std::get_if<tui::KeyPress>(&input)) dashboard.press(press->key);
  if (const auto* click = std::get_if<tui::Click>(&input)) dashboard.click(click->point);
  if (const auto* wheel = std::get_if<tui::Wheel>(&input)) dashboard.scroll(wheel->rows);
  return !std::holds_alternative<tui::HangUp>(input);
}

}  // namespace

Exit run_dashboard(tui::Playback& playback, const TopOptions& options, std::size_t frame_limit) {
  tui::Terminal terminal;
  tui::Dashboard dashboard(playback, options.views.front(), options.unit);
  const tui::Playback::Status& status = dashboard.status();
  std::optional<decltype(appearance(status, {}, {}))> shown;
  std::optional<Instant> end;
  while (!is_stop_requested() && !dashboard.wants_to_quit() && (!end || system_clock().now() < end)) {
    dashboard.update(terminal.size());
    const WallTime now = system_clock().wall();
    if (const auto wanted = appearance(status, terminal.size(), now); wanted != shown) {
      terminal.show(dashboard.draw(now));
      shown = wanted;
    }
    // The last frame gets its time on the screen too.
    if (!end && status.scene && status.frame + 1 >= frame_limit) end = system_clock().now() + status.interval;
    if (const auto input = terminal.read(std::chrono::milliseconds(20))) {
      if (!pass_on(*input, dashboard)) break;
      shown.reset();
    }
  }
  return status.scene && !status.scene->frame.sweep->is_complete() ? Exit::partial : Exit::clean;
}

void FramePrinter::print_tables(monitor::Frame frame) {
  if (options_.views == std::vector{tui::View::events}) return event_log_.print(std::cout, frame);
  const auto judging = [this](const monitor::SweepWindow& window) { return judge_.judge(window); };
  tui::print_scene(std::cout, *builder_.add(std::move(frame), judging), options_.views, options_.unit);
}

bool FramePrinter::print(monitor::Frame frame) {
  is_complete_ &= frame.sweep->is_complete();
  if (count_ == 0 && frame.topology().other_fabrics) warn(*frame.topology().other_fabrics);
  if (options_.output == TopOptions::Output::json) {
    monitor::write_frame(std::cout, frame);
  } else if (options_.output == TopOptions::Output::tables) {
    print_tables(std::move(frame));
  }
  return flush_to_reader(std::cout) && ++count_ < options_.most_frames;
}

}  // namespace fabric_inspect::cli
