#include "checks/fabric/unwatched.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "checks/fabric/counter_evidence.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {
namespace {

struct Watcher {
  std::string_view check;
  std::span<const Counter> counters;
};

constexpr std::array kWaitCounters{Counter::xmit_wait};
constexpr std::array<Watcher, 4> kWatchers{{{"link-errors", kSignalCounters},
                                            {"link-errors", kDropCounters},
                                            {"link-flapping", kFlapCounters},
                                            {"congestion", kWaitCounters}}};

/// A site that has accepted a cable's faults does not miss its counters.
bool is_watched_by(const Examination& exam, PortRef end, std::string_view check) {
  const Fault any{
      .place = place_of(exam.fabric, end), .peer = place_of(exam.fabric, *exam.fabric.port(end).peer), .check = check};
  return exam.rules.chooses(check) && !exam.rules.ignore.accepts(any);
}

class Unwatched {
 public:
  explicit Unwatched(const Examination& exam) : exam_(exam) {}

  void examine(PortRef end) {
    const auto& reading = exam_.fabric.port(end).counters;
    if (!reading || exam_.shares_a_lid(end.node) || !exam_.scope.covers(end)) return;
    const bool was_read_before = interval(exam_, end).has_value();
    for (const auto& [check, counters] : kWatchers) {
      for (const Counter counter : counters) {
        const bool is_full = reading->values.is_saturated(counter);
        // A restart clears them too, but then the far end has seen what there was to see.
        const bool was_cleared = has_fallen(exam_, end, counter) && !has_restarted(exam_, end);
        if ((was_read_before && !is_full && !was_cleared) || !is_watched_by(exam_, end, check)) continue;
        if (!was_read_before) {
          const Node& node = exam_.fabric.node(end);
          read_once_.push_back(host_or_label(node));
          return;
        }
        (is_full ? full_[counter] : cleared_).push_back(exam_.fabric.label(end));
      }
    }
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> lines;
    if (!read_once_.empty()) {
      lines.push_back(fmt::format("what rose at {}: the earlier reading lacks those counters", list_names(read_once_)));
    }
    for (const auto& [counter, ports] : full_) {
      lines.push_back(fmt::format("whether {} rises at {}: it is full, and stays so until it is cleared",
                                  info(counter).name, list_names(ports)));
    }
    if (!cleared_.empty()) {
      lines.push_back(fmt::format("all that rose at {}: the counters were cleared in between", list_names(cleared_)));
    }
    return lines;
  }

 private:
  const Examination& exam_;
  std::vector<std::string> read_once_;
  std::map<Counter, std::vector<std::string>> full_;
  std::vector<std::string> cleared_;
};

}  // namespace

std::vector<std::string> describe_unwatched(const Examination& exam) {
  // With one reading of the whole fabric, the checks are listed as skipped.
  if (exam.earlier == nullptr || !has_counters(*exam.earlier)) return {};
  Unwatched unwatched(exam);
  for (const Link cable : exam.cables) {
    for (const PortRef end : {cable.a, cable.b}) unwatched.examine(end);
  }
  return unwatched.lines();
}

}  // namespace fabric_inspect::checks
