#include "common/replay_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/moment.hpp"
#include "topology/addresses.hpp"

namespace fabric_inspect::cli {

namespace {

/// The recording knows the jobs of its own cluster and time, so it is asked first.
jobs::Job recorded_or_slurm_job(const recording::Replay& replay, const std::string& id) {
  if (auto job = replay.find_job(id)) return std::move(*job);
  try {
    return slurm_job(id);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the recording {} knows no job {}, and {}", replay.path(), id, error.what()));
  }
}

WallTime parse_option(std::string_view name, auto parse) try { return parse(); } catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", name, error.what()));
}

}  // namespace

Option add_replay_options(Command& command, ReplayOptions& into) {
  Option replay = command.option("--replay", "FILE", text(into.replay), "A recording in place of the fabric");
  command.option("--at", "TIME", text(into.at), "Where to start in it: 03:10, or -10m from its end").needs(replay);
  command.option("--until", "TIME", text(into.until), "Where to stop: 03:20, or +10m from the start").needs(replay);
  return replay;
}

void refuse_beside_replay(const ReplayOptions& options, const JobOptions& job, const source::SourceOptions& source) {
  if (!options.replay) return;
  if (source.demo || source.port.adapter || source.port.port || job.this_job) {
    throw InputError("--replay reads a file, and takes no --demo, -C, -P or --this-job");
  }
  if (job.job && !source.selector.hosts.empty()) throw InputError("give either --hosts or a job");
}

recording::Stretch choose_stretch(recording::Replay& replay, const ReplayOptions& options, const JobOptions& job,
                                  const source::SourceOptions& source) {
  const std::optional<jobs::Job> found =
      job.job ? std::optional(recorded_or_slurm_job(replay, *job.job)) : std::nullopt;
  std::optional<WallTime> from = found ? found->started : std::nullopt;
  std::optional<WallTime> to = found ? found->ended : std::nullopt;
  const recording::Stretch whole = recording::find_stretch(replay, from, to, found ? "job " + found->id : "");
  const TimeSpan span{replay.time_of(whole.first), replay.time_of(whole.last)};
  // A date may lie before a job's start, to see what led up to it.
  const TimeSpan all{replay.time_of(0), span.last};
  if (options.at) {
    from = parse_option("--at", [&] {
      // What "-1h" asks for before the first frame was not recorded, and the verdict must know.
      if (options.at->starts_with('-')) return parse_moment(*options.at, {WallTime{}, all.last}, span.last);
      return parse_moment(*options.at, all, span.first);
    });
  }
  if (options.until) {
    to = parse_option("--until", [&] {
      return parse_last_moment(*options.until, {all.first, replay.time_of(replay.size() - 1)}, from);
    });
    if (options.until->starts_with('-')) to = parse_moment(*options.until, all, span.last);
    if (from > to)
      throw InputError(fmt::format("--until: {} is before the start, {}", date_and_time(*to), date_and_time(*from)));
  }

  recording::Stretch stretch = recording::find_stretch(replay, from, to, "");
  stretch.job = found;
  // The usual name map is not for it: a recording has the names of its own site.
  saved::NameMap names = source.name_map ? saved::read_name_map(*source.name_map) : saved::NameMap{};
  stretch.selector = {found ? found->hosts : source.selector.hosts, source.selector.rail};
  if (std::ranges::any_of(stretch.selector.hosts, topology::is_address)) {
    Fabric then = replay.fabric_at(stretch.first);
    saved::apply_name_map(then, names);
    stretch.selector.hosts = topology::name_hosts(then, stretch.selector.hosts);
  }
  replay.look_through(stretch.selector, std::move(names), stretch.first);
  return stretch;
}

}  // namespace fabric_inspect::cli
