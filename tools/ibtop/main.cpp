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

Monitor::JobSource job_source(const TopOptions& options, const Source& source) {
  // Slurm is left alone where nobody would see its jobs.
  const auto shows_jobs = [](tui::View view) {
    return view == tui::View::hosts || view == tui::View::congestion || view == tui::View::jobs;
  };
  const bool is_wanted = options.record || options.output == Output::screen ||
                         (options.output == Output::tables && std::ranges::any_of(options.views, shows_jobs));
  if (!is_wanted || options.sysfs) return {};
  if (source.demo() == nullptr) return [watch = std::make_shared<JobWatch>()] { return watch->latest(); };
  return [demo = source.demo(), latest = std::make_shared<const JobList>()]() mutable {
    if (JobList now{demo->jobs(system_clock().now())}; now != *latest)
      latest = std::make_shared<JobList>(std::move(now));
    return latest;
  };
}

std::unique_ptr<Sampler> make_sampler(const TopOptions& options, Source& source) {
  if (options.sysfs) return local_sampler(*options.sysfs, options.source.port);
  Watch watch = watch_of(source);
  watch.selector.hosts = chosen_hosts(options, source);
  return fabric_sampler(std::move(watch), system_clock());
}

Exit watch_live(const TopOptions& options) {
  Source source(options.source);
  std::unique_ptr<Sampler> sampler = make_sampler(options, source);
  const auto recorder = options.record ? std::make_unique<Recorder>(*options.record, options.keep) : nullptr;
  Monitor monitor(std::move(sampler), options.interval, job_source(options, source));
  if (options.output == Output::screen) {
    return run_dashboard(*tui::live_reel(monitor, recorder.get(), options.most_frames), options, options.most_frames);
  }
  FrameStream stream(monitor, recorder.get());
  FramePrinter printer(options);
  while (!is_stop_requested()) {
    auto frame = stream.next(std::chrono::milliseconds(50));
    if (frame && !printer.print(std::move(*frame))) break;
  }
  return printer.exit();
}

Exit show_saved(const TopOptions& options) {
  Source source(options.source);
  const Selector selector{chosen_hosts(options, source), options.source.selector.rail};
  Frame frame{.sweep = saved_sweep(source.read({}), selector, system_clock().wall())};
  frame.loads.resize(frame.topology().size());
  warn("a saved fabric has one reading at most, and so no rates; --record and --replay keep many");
  FramePrinter printer(options);
  printer.print(std::move(frame));
  return printer.exit();
}

std::size_t find_start(const Replay& replay, const std::optional<std::string>& at) {
  if (!at) return 0;
  const tui::TimeSpan span{replay.time_of(0), replay.time_of(replay.size() - 1)};
  try {
    return replay.find(tui::parse_moment(*at, span, at->starts_with('+') ? span.first : span.last));
  } catch (const InputError& error) {
    throw InputError(std::string("--at: ") + error.what());
  }
}

Exit watch_recording(const TopOptions& options) {
  Replay replay(*options.replay);
  Selector selector = options.source.selector;
  if (options.job) selector.hosts = replay.hosts_of_job(*options.job);
  // The usual name map is not for it: a recording has the names of its own site.
  replay.look_through(std::move(selector),
                      options.source.name_map ? read_name_map(*options.source.name_map) : NameMap{});
  const std::size_t first = find_start(replay, options.at);
  if (options.output == Output::screen) {
    const std::size_t limit = first + std::min(options.most_frames, SIZE_MAX - first);
    return run_dashboard(*tui::replay_reel(replay, first, options.at.has_value(), options.interval), options, limit);
  }
  FramePrinter printer(options);
  std::size_t frame = options.output == Output::tables ? tui::start_of_history(first) : first;
  for (bool wants_more = true; wants_more && frame < replay.size() && !is_stop_requested();) {
    try {
      if (frame < first) printer.remember(replay.frame(frame));
      if (frame >= first) wants_more = printer.print(replay.frame(frame));
      ++frame;
    } catch (const FrameDropped& dropped) {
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
