#include "ibdoctor/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "checks/diagnosis_json.hpp"
#include "common/run.hpp"
#include "common/table.hpp"
#include "ibdoctor/report.hpp"
#include "recording/stretch_diagnosis.hpp"

namespace fabric_inspect::cli {

namespace {

using recording::Timeline;

constexpr std::size_t kMostTimelineEntries = 30;

/// Stalls come by the dozen, so they go first; then the middle of the rest.
std::vector<Timeline::Entry> shortened(std::vector<Timeline::Entry> entries) {
  const auto is_stall = [](const Timeline::Entry& entry) { return entry.kind == Timeline::kStalled; };
  const std::size_t others = entries.size() - std::ranges::count_if(entries, is_stall);
  std::size_t room_for_stalls = kMostTimelineEntries - std::min(others, kMostTimelineEntries);
  std::size_t place = 0;
  std::vector<Timeline::Entry> kept;
  for (Timeline::Entry& entry : entries) {
    if (is_stall(entry)) {
      if (room_for_stalls == 0) continue;
      --room_for_stalls;
    } else if (++place > kMostTimelineEntries / 2 && place + kMostTimelineEntries / 2 <= others) {
      continue;
    }
    kept.push_back(std::move(entry));
  }
  return kept;
}

void print_timeline(std::ostream& out, const recording::StretchDiagnosis& judged, bool verbose) {
  const std::vector<Timeline::Entry> all = judged.timeline.entries();
  if (all.empty()) {
    out << fmt::format("\nNo link went down, took errors or stalled in {}.\n", counted(judged.frames, "frame"));
    return;
  }
  const bool spans_days = judged.span.last - judged.span.first > std::chrono::hours(12);
  const std::vector<Timeline::Entry> shown = verbose ? all : shortened(all);
  Table table({{"TIME"}, {"EVENT"}, {"WHAT"}});
  for (const Timeline::Entry& entry : shown) {
    table.add_row(
        {spans_days ? date_and_time(entry.time).substr(0, 19) : time_of_day(entry.time), entry.kind, entry.text});
  }
  out << '\n';
  table.print(out);
  if (shown.size() < all.size())
    out << fmt::format("Not shown: {}, which -v lists\n", counted(all.size() - shown.size(), "more event"));
  if (const std::size_t count = judged.timeline.left_out(); count > 0) {
    out << fmt::format("Not kept: {}; choose a shorter stretch, or fewer hosts\n", counted(count, "more event"));
  }
}

void write_replay(json::Writer& json, const recording::Stretch& stretch, const recording::StretchDiagnosis& judged) {
  json.member("from", judged.span.first);
  json.member("until", judged.span.last);
  json.member("frames", judged.frames);
  if (const auto& job = stretch.job) {
    json.object("job", [&] {
      json.member("id", job->id);
      json.member("user", job->user);
      json.member("name", job->name);
      json.member("started", job->started);
      json.member("ended", job->ended);
      json.values("hosts", job->hosts);
    });
  } else {
    json.member("job", std::nullopt);
  }
  json.member("events_left_out", judged.timeline.left_out());
  json.objects("events", judged.timeline.entries(), [&](const Timeline::Entry& entry) {
    json.member("time", entry.time);
    json.member("until", entry.until);
    json.member("kind", entry.kind);
    entry.at ? json.identity(entry.at->node) : json.member("guid", std::nullopt);
    json.member("port", entry.at ? std::optional(entry.at->port) : std::nullopt);
    json.member("detail", entry.text);
  });
}

}  // namespace

checks::Diagnosis report_recording(const DoctorOptions& options) {
  recording::Replay replay(*options.replay);
  const recording::Stretch stretch = choose_stretch(replay, options, options, options.source);
  const recording::StretchDiagnosis judged =
      recording::diagnose_stretch(replay, stretch, question_of(options, stretch.selector));
  if (options.json) {
    checks::write_diagnosis(std::cout, judged.diagnosis, judged.source, [&](json::Writer& json) {
      json.object("replay", [&] { write_replay(json, stretch, judged); });
    });
    return judged.diagnosis;
  }
  Subject subject{describe_scope(judged.source, stretch.selector), "as recorded from " + describe_span(judged.span)};
  if (const auto& job = stretch.job) {
    subject.basis = fmt::format("job {}{}, {}", job->id, job->ended ? "" : ", still running at the end", subject.basis);
  }
  print_diagnosis(std::cout, judged.diagnosis, subject, options.verbose);
  print_timeline(std::cout, judged, options.verbose);
  return judged.diagnosis;
}

}  // namespace fabric_inspect::cli
