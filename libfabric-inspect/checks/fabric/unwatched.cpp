#include "checks/fabric/unwatched.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "checks/fabric/counter_evidence.hpp"
#include "model/gauges.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {
namespace {

struct Watcher {
  Check check;
  std::span<const Counter> counters;
};

constexpr std::array kWaitCounters{Counter::xmit_wait};
constexpr std::array<Watcher, 4> kWatchers{{{Check::link_errors, kSignalCounters},
                                            {Check::link_errors, kDropCounters},
                                            {Check::link_flapping, kFlapCounters},
                                            {Check::congestion, kWaitCounters}}};

/// A site that has accepted a cable's faults does not miss its counters.
bool is_watched_by(const CheckContext& context, PortRef end, Check check) {
  const Fault any{.place = place_of(context.fabric, end),
                  .peer = place_of(context.fabric, context.fabric.port(end).peer.value_or(end)),
                  .check = check};
  return context.rules.chooses(check) && !context.rules.ignore.accepts(any);
}

bool holds_counters(const Observation& observation) {
  for (NodeIndex node = 0; node < observation.fabric.nodes.size(); ++node) {
    for (const Port& port : observation.fabric.nodes[node].ports) {
      if (observation.counters_read_at({node, port.number})) return true;
    }
  }
  return false;
}

class Unwatched {
 public:
  explicit Unwatched(const CheckContext& context) : context_(context) {
    for (const Observation* earlier : context.earlier) has_two_readings_ |= holds_counters(*earlier);
  }

  void examine(PortRef end) {
    const std::optional<CounterReading> reading = context_.counters(end);
    if (!reading || !context_.scope.covers(end)) return;
    // The long counters alone can stay 0 while the short ones count.
    if (reading->refused.has(CounterAttribute::basic) && is_watched_by(context_, end, Check::link_errors)) {
      refusing_.push_back(host_or_label(context_.fabric.node(end)));
    }
    const auto is_read = [&](Counter counter) { return reading->values.has(counter); };
    if (!context_.fabric.port(end).link->is_ethernet && !is_read(Counter::symbol_errors) &&
        !is_read(Counter::rcv_errors) && is_watched_by(context_, end, Check::link_errors)) {
      without_errors_.push_back(host_or_label(context_.fabric.node(end)));
    }
    // With one reading of the whole fabric, the checks are listed as skipped.
    if (!has_two_readings_) return;
    const std::optional<CounterReading> before = context_.earlier_counters(end);
    const bool was_read_before = before.has_value();
    if (before && reading->values.saturated() == 0 && !was_reset(before->values, reading->values)) return;
    for (const auto& [check, counters] : kWatchers) {
      for (const Counter counter : counters) {
        const bool is_saturated = reading->values.is_saturated(counter);
        // A restart clears them too, but then the far end has seen what there was to see.
        const bool was_cleared = was_read_before &&
                                 rise_of(before->values, reading->values, counter).value_or(Rise{}).was_reset &&
                                 !has_restarted(context_, end);
        if ((was_read_before && !is_saturated && !was_cleared) || !is_watched_by(context_, end, check)) continue;
        if (!was_read_before) {
          const Node& node = context_.fabric.node(end);
          read_once_.push_back(host_or_label(node));
          return;
        }
        (is_saturated ? saturated_[counter] : cleared_).push_back(context_.fabric.label(end));
      }
    }
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> lines;
    if (!refusing_.empty()) {
      lines.push_back(fmt::format("the short error counters of {}: {} PortCounters", list_names(refusing_),
                                  counted(refusing_.size(), "port refuses", "ports refuse")));
    }
    if (!without_errors_.empty())
      lines.push_back(fmt::format("the error counters of {}: it gave only others", list_names(without_errors_)));
    if (!read_once_.empty()) {
      lines.push_back(fmt::format("what rose at {}: the earlier reading lacks those counters", list_names(read_once_)));
    }
    for (const auto& [counter, ports] : saturated_) {
      lines.push_back(fmt::format("whether {} rises at {}: it is stuck at its maximum until it is cleared",
                                  info(counter).name, list_names(ports)));
    }
    if (!cleared_.empty()) {
      lines.push_back(fmt::format("all that rose at {}: the counters were cleared in between", list_names(cleared_)));
    }
    return lines;
  }

 private:
  const CheckContext& context_;
  bool has_two_readings_ = false;
  std::vector<std::string> refusing_;
  std::vector<std::string> without_errors_;
  std::vector<std::string> read_once_;
  std::map<Counter, std::vector<std::string>> saturated_;
  std::vector<std::string> cleared_;
};

}  // namespace

std::vector<std::string> describe_unwatched(const CheckContext& context) {
  if (!context.held.has(ReadingKind::counters)) return {};
  Unwatched unwatched(context);
  for (const Link cable : context.cables) {
    unwatched.examine(cable.a);
    if (cable.b != cable.a) unwatched.examine(cable.b);
  }
  return unwatched.lines();
}

Faults note_unread_counters(const CheckContext& context) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> names;  // by what is missing, and why
  for (const Link cable : context.cables) {
    for (const PortRef end : {cable.a, cable.b}) {
      const std::optional<CounterReading> counters = context.counters(end);
      if (!counters || !context.scope.covers(end)) continue;
      const auto note = [&](std::string what, std::string why) {
        names[{std::move(what), std::move(why)}].push_back(host_or_label(context.fabric.node(end)));
      };
      if (counters->refused.has(CounterAttribute::extended))
        note("64-bit counters", "they refuse PortCountersExtended, so the short counters were judged");
      const Reading<Gauges>& fec = context.now.gauges(end)[ReadingKind::fec];
      if (fec && fec.missing() == Cause::unsupported) {
        note("FEC counters",
             fmt::format("they are not read, or not offered, in the FEC mode {}", fec->describe(Gauge::fec_mode)));
      } else if (is_lack(fec.missing())) {
        note("FEC counters", std::string(explain(*fec.missing())));
      }
    }
  }
  Faults faults;
  for (const auto& [lack, ports] : names) {
    faults.push_back({.severity = Severity::note,
                      .summary = fmt::format("{} no {}: {}", counted(ports.size(), "port gave", "ports gave"),
                                             lack.first, list_names(ports)),
                      .evidence = lack.second,
                      .remedy = "nothing: their other error counters were judged"});
  }
  return faults;
}

}  // namespace fabric_inspect::checks
