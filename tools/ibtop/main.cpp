#include <malloc.h>

#include <algorithm>

#include "base/clock.hpp"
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
  return monitor::fabric_sampler(std::move(watch), system_clock());
}

Exit watch_live(const TopOptions& options) {
  source::Source source(options.source);
  const checks::FabricQuestion question =
      question_of(options.checks, {chosen_hosts(options, source), options.source.selector.rail});
  std::unique_ptr<monitor::Sampler> sampler = make_sampler(options, source, question.selector);
  const auto recorder = options.record ? std::make_unique<recording::Recorder>(*options.record, options.keep) : nullptr;
  monitor::Monitor monitor(std::move(sampler), options.interval, job_source(options, source));
  if (options.output == Output::screen) {
    return run_dashboard(*tui::live_playback(monitor, recorder.get(), options.most_frames, question), options,
                         options.most_frames);
  }
  recording::FrameStream stream(monitor, recorder.get());
  FramePrinter printer(options, question);
  while (!is_stop_requested()) {
    auto frame = stream.next(std::chrono::milliseconds(50));
    if (frame && !printer.print(std::move(*frame))) break;
  }
  return printer.exit();
}

Exit show_saved(const TopOptions& options) {
  source::Source source(options.source);
  const topology::Selector selector{chosen_hosts(options, source), options.source.selector.rail};
  const WallTime now = system_clock().wall();
  monitor::Frame frame{.sweep = monitor::saved_sweep(source.read({}), selector, now)};
  if (source.earlier() != nullptr) {
    frame = monitor::make_frame(monitor::saved_sweep(*source.earlier(), {}, now), frame.sweep);
    warn("the rates are approximate: they are means between the two readings in the file");
  } else {
    frame.loads.resize(frame.topology().size());
    warn("a saved fabric with one reading has no rates; --record and --replay keep many");
  }
  FramePrinter printer(options, question_of(options.checks, selector));
  printer.print(std::move(frame));
  return printer.exit();
}

std::size_t find_start(const recording::Replay& replay, const std::optional<std::string>& at) {
  if (!at) return 0;
  const tui::TimeSpan span{replay.time_of(0), replay.time_of(replay.size() - 1)};
  try {
    return replay.find(tui::parse_moment(*at, span, at->starts_with('+') ? span.first : span.last));
  } catch (const InputError& error) {
    throw InputError(std::string("--at: ") + error.what());
  }
}

Exit watch_recording(const TopOptions& options) {
  recording::Replay replay(*options.replay);
  topology::Selector selector = options.source.selector;
  if (options.job) selector.hosts = replay.hosts_of_job(*options.job);
  const checks::FabricQuestion question = question_of(options.checks, selector);
  // The usual name map is not for it: a recording has the names of its own site.
  replay.look_through(std::move(selector),
                      options.source.name_map ? saved::read_name_map(*options.source.name_map) : saved::NameMap{});
  const std::size_t first = find_start(replay, options.at);
  if (options.output == Output::screen) {
    const std::size_t limit = first + std::min(options.most_frames, SIZE_MAX - first);
    return run_dashboard(*tui::recorded_playback(replay, first, options.at.has_value(), options.interval, question),
                         options, limit);
  }
  FramePrinter printer(options, question);
  std::size_t frame = options.output == Output::tables ? tui::start_of_history(first) : first;
  for (bool wants_more = true; wants_more && frame < replay.size() && !is_stop_requested();) {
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
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  if (options->source.from) return show_saved(*options);
  return options->replay ? watch_recording(*options) : watch_live(*options);
}

}  // namespace
}  // namespace fabric_inspect::cli

int main(int argc, char** argv) {
  return fabric_inspect::cli::run("ibtop", [&] { return fabric_inspect::cli::ibtop(argc, argv); });
}
