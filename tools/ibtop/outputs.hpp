// Where frames go: to the screen, or to standard output.
#pragma once

#include "common/run.hpp"
#include "ibtop/options.hpp"
#include "tui/batch.hpp"
#include "tui/model/playback.hpp"

namespace fabric_inspect::cli {

/// Until the user quits, or the playback has come to its `frame_limit`th frame. The exit code is that of the last one.
Exit run_dashboard(tui::Playback& playback, const TopOptions& options, std::size_t frame_limit);

class FramePrinter {
 public:
  FramePrinter(const TopOptions& options, checks::FabricQuestion question)
      : options_(options), judge_(std::move(question)) {}

  /// False where no more is wanted, by the options or by whoever reads.
  bool print(monitor::Frame frame);
  /// A frame before the first, which only counts towards the tables' tallies.
  void remember(monitor::Frame frame) { builder_.add(std::move(frame)); }
  void note_loss(std::string_view what) {
    warn(what);
    is_complete_ = false;
  }

  Exit exit() const { return is_complete_ ? Exit::clean : Exit::partial; }

 private:
  void print_tables(monitor::Frame frame);
  const TopOptions& options_;
  tui::Judge judge_;
  tui::SceneBuilder builder_;
  tui::EventLog event_log_;
  std::size_t count_ = 0;
  bool is_complete_ = true;
};

}  // namespace fabric_inspect::cli
