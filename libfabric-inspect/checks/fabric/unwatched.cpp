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
bool is_watched_by(const CheckContext& context, PortRef end, std::string_view check) {
  const Fault any{.place = place_of(context.fabric, end),
                  .peer = place_of(context.fabric, *context.fabric.port(end).peer),
                  .check = check};
  return context.rules.chooses(check) && !context.rules.ignore.accepts(any);
}

class Unwatched {
 public:
  explicit Unwatched(const CheckContext& context) : context_(context) {}

  void examine(PortRef end) {
    const auto& reading = context_.fabric.port(end).counters;
    if (!reading || context_.shares_a_lid(end.node) || !context_.scope.covers(end)) return;
    const bool was_read_before = interval(context_, end).has_value();
    for (const auto& [check, counters] : kWatchers) {
      for (const Counter counter : counters) {
        const bool is_full = reading->values.is_saturated(counter);
        // A restart clears them too, but then the far end has seen what there was to see.
        const bool was_cleared = has_fallen(context_, end, counter) && !has_restarted(context_, end);
        if ((was_read_before && !is_full && !was_cleared) || !is_watched_by(context_, end, check)) continue;
        if (!was_read_before) {
          const Node& node = context_.fabric.node(end);
          read_once_.push_back(host_or_label(node));
          return;
        }
        (is_full ? full_[counter] : cleared_).push_back(context_.fabric.label(end));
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
  const CheckContext& context_;
  std::vector<std::string> read_once_;
  std::map<Counter, std::vector<std::string>> full_;
  std::vector<std::string> cleared_;
};

}  // namespace

std::vector<std::string> describe_unwatched(const CheckContext& context) {
  // With one reading of the whole fabric, the checks are listed as skipped.
  if (context.earlier == nullptr || !has_counters(*context.earlier)) return {};
  Unwatched unwatched(context);
  for (const Link cable : context.cables) {
    for (const PortRef end : {cable.a, cable.b}) unwatched.examine(end);
  }
  return unwatched.lines();
}

}  // namespace fabric_inspect::checks
