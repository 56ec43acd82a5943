#include <algorithm>

#include "base/local_time.hpp"
#include "tui/views/views.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {
namespace {

Tone event_tone(EventKind kind) {
  using enum EventKind;
  if (kind == down || kind == errors || kind == gone || kind == outage) return Tone::bad;
  return kind == up || kind == answering || kind == arrived || kind == recovery ? Tone::good : Tone::warning;
}

}  // namespace

Sheet events_sheet(const ViewContext& context) {
  const Scene& scene = context.scene;
  const auto& entries = scene.journal.entries();
  const auto entry = [&entries](Row row) -> const monitor::Journal::Entry& {
    return *entries[entries.size() - 1 - row];
  };
  const bool spans_days = scene.time() - scene.since > std::chrono::hours(12);

  Sheet sheet{.size = static_cast<Row>(entries.size()), .usual_order = {"newest"}};
  // What scrolls by is a log, which tells each thing once.
  if (context.is_batch) {
    const auto older =
        std::find_if(entries.rbegin(), entries.rend(), [&](const auto& each) { return each->time != scene.time(); });
    sheet.size = static_cast<Row>(older - entries.rbegin());
  }
  const int time_width = spans_days ? 19 : 8;
  sheet.columns = {text_column("TIME", essential, time_width, time_width,
                               [=](Row row) {
                                 return Line(spans_days ? date_and_time(entry(row).time).substr(0, 19)
                                                        : time_of_day(entry(row).time));
                               }),
                   text_column(
                       "EVENT", essential, 9, 9,
                       [=](Row row) { return Line(word(entry(row).event.kind), event_tone(entry(row).event.kind)); },
                       [=](Row row) { return -static_cast<double>(entry(row).event.kind); }),
                   text_column("WHAT", essential, 20, 1000, [=](Row row) { return Line(entry(row).text()); })};
  sheet.subject = [=](Row row) {
    const auto at = entry(row).event.at;
    return Subject{.kind = at ? Subject::Kind::link : Subject::Kind::none,
                   .port = at.value_or(PortKey{}),
                   .detail = entry(row).number};
  };
  sheet.describe = [=](Row row, Filter& filter) {
    filter.add(word(entry(row).event.kind));
    filter.add(entry(row).text());
  };
  sheet.explain = [=](Row row) { return entry(row).text(); };
  sheet.when_empty =
      context.is_batch ? "Nothing has happened." : "Nothing has happened since " + time_of_day(scene.since) + ".";
  return sheet;
}

}  // namespace fabric_inspect::tui
