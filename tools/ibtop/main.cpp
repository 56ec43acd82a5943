#include <malloc.h>

#include <algorithm>

#include "base/clock.hpp"
#include "common/capture_option.hpp"
#include "common/caveats.hpp"
#include "common/stop_signals.hpp"
#include "ibtop/outputs.hpp"
#include "monitor/live/fabric_sampler.hpp"
#include "monitor/live/job_watch.hpp"
#include "monitor/live/local_sampler.hpp"
#include "monitor/saved_sweep.hpp"
#include "recording/frame_stream.hpp"
#include "recording/replay.hpp"
#include "sim/demo.hpp"

namespace fabric_inspect::cli {
namespace {

using Output = TopOptions::Output;

monitor::Monitor::JobSource job_source(const TopOptions& options, const source::Source& source) {
  // Slurm is left alone where nobody would see its jobs.
  const auto shows_jobs = [](tui::View view) {
    return view == tui::View::hosts || view == tui::View::congestion || view == tui::View::jobs;
  };
  const bool is_wanted = options.record || options.output == Output::screen ||
                         (options.output == Output::tables && std::ranges::any_of(options.views, shows_jobs));
  if (!is_wanted || options.sysfs) return {};
  if (source.demo() == nullptr) return [watch = std::make_shared<monitor::JobWatch>()] { return watch->latest(); };
  return [demo = source.demo(), latest = std::make_shared<const monitor::JobList>()]() mutable {
    if (monitor::JobList now{demo->jobs(system_clock().now())}; now != *latest)
      latest = std::make_shared<monitor::JobList>(std::move(now));
    return latest;
  };
}

std::unique_ptr<monitor::Sampler> make_sampler(const TopOptions& options, source::Source& source,
                                               const topology::Selector& selector) {
  if (options.sysfs) return monitor::local_sampler(*options.sysfs, options.source.port);
  monitor::MonitorOptions watch = monitor::options_of(source);
  watch.selector = selector;
  if (options.checks.physical) watch.readings.add(readings_of_option(kPhysicalOption));
  return monitor::fabric_sampler(std::move(watch), system_clock());
}

Exit show_live(const TopOptions& options, const checks::FabricQuestion& question, monitor::Monitor& monitor,
               recording::Recorder* recorder) {
  if (options.output == Output::screen) {
    return run_dashboard(*tui::live_playback(monitor, recorder, options.most_frames, question), options,
                         options.most_frames);
  }
  recording::FrameStream stream(monitor, recorder);
  FramePrinter printer(options, question);
  while (!is_stop_requested()) {
    auto frame = stream.next(std::chrono::milliseconds(50));
    warn_if_capture_ended();
    if (frame && !printer.print(std::move(*frame))) break;
  }
  return printer.exit();
}

Exit watch_live(const TopOptions& options) {
  source::Source source(options.source);
  const checks::FabricQuestion question =
      question_of(options.checks, {chosen_hosts(options, source), options.source.selector.rail});
  std::unique_ptr<monitor::Sampler> sampler = make_sampler(options, source, question.selector);
  // The dashboard has the terminal until it ends.
  std::vector<std::string> held_back;
  const auto log = [&](const std::string& news) {
    options.output == Output::screen ? held_back.push_back(news) : warn(news);
  };
  std::optional<recording::Recorder> recorder;
  if (options.record) recorder.emplace(*options.record, recording::RecorderOptions{options.keep, log});
  monitor::Monitor monitor(std::move(sampler), options.interval, job_source(options, source));
  const Exit exit = show_live(options, question, monitor, recorder ? &*recorder : nullptr);
  const bool is_whole = !recorder || recorder->finish();
  std::ranges::for_each(held_back, warn);
  return is_whole ? exit : Exit::partial;
}

Exit show_saved(const TopOptions& options) {
  source::Source source(options.source);
  const topology::Selector selector{chosen_hosts(options, source), options.source.selector.rail};
  const WallTime now = system_clock().wall();
  monitor::Frame frame{.sweep = monitor::saved_sweep(read_fabric(source, {}), selector, now)};
  if (source.earlier() != nullptr) {
    frame = monitor::make_frame(monitor::saved_sweep(*source.earlier(), {}, now), frame.sweep);
    warn("the rates are approximate: they are means between the two readings in the file");
  } else {
    frame.loads = monitor::PortLoads(frame.topology().size());
    warn("a saved fabric with one reading has no rates; --record and --replay keep many");
  }
  FramePrinter printer(options, question_of(options.checks, selector));
  printer.print(std::move(frame));
  return printer.exit();
}

Exit watch_recording(const TopOptions& options) {
  recording::Replay replay(*options.replay);
  const recording::Stretch stretch = choose_stretch(replay, options, options, options.source);
  const checks::FabricQuestion question = question_of(options.checks, stretch.selector);
  const std::size_t first = stretch.first;
  if (options.output == Output::screen) {
    const std::size_t limit = first + std::min(options.most_frames, SIZE_MAX - first);
    const tui::FrameRange frames{first, options.until ? stretch.last : replay.size() - 1};
    const Exit exit = run_dashboard(
        *tui::recorded_playback(replay, frames, options.at || options.job, options.interval, question), options, limit);
    for (const recording::Loss& loss : replay.losses()) warn(loss.text);
    return replay.losses().empty() ? exit : Exit::partial;
  }
  FramePrinter printer(options, question);
  for (const recording::Loss& loss : replay.losses()) printer.note_loss(loss.text);
  std::size_t frame = options.output == Output::tables ? tui::start_of_history(first) : first;
  for (bool wants_more = true; wants_more && frame <= stretch.last && !is_stop_requested();) {
    try {
      if (frame < first) printer.remember(replay.frame(frame));
      if (frame >= first) wants_more = printer.print(replay.frame(frame));
      ++frame;
    } catch (const recording::FrameDropped& dropped) {
      if (dropped.oldest > first) printer.note_loss(dropped.what());
      frame = dropped.oldest;
    }
  }
  return printer.exit();
}

Exit ibtop(int argc, char** argv) {
  const std::optional<TopOptions> options = parse_top_options(argc, argv);
  if (!options) return Exit::clean;
  catch_stop_signals();
  // Left to itself, glibc keeps the room of freed sweeps in each thread's heap.
  ::mallopt(M_MMAP_THRESHOLD, 256 << 10);
  if (options->source.from) return show_saved(*options);
  return options->replay ? watch_recording(*options) : watch_live(*options);
}

}  // namespace
}  // namespace fabric_inspect::cli

int main(int argc, char** argv) {
  return fabric_inspect::cli::run("ibtop", [&] { return fabric_inspect::cli::ibtop(argc, argv); });
}
