#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/colour.hpp"
#include "common/progress.hpp"
#include "firmware/burn/burn_json.hpp"
#include "ibfw/devices.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::cli {
namespace {

using namespace std::chrono_literals;

/// A plan for 48,000 nodes has about 40 MiB.
constexpr std::size_t kLargestPlan = 256 * kMebibyte;

struct Look {
  Fabric fabric;
  firmware::BurnCheck check;
};

/// From a port that is chosen and opened afresh, since this machine's own link may have dropped.
Look look_once(const firmware::BurnPlan& plan, const FirmwareOptions& options) {
  std::vector<NodeId> planned = firmware::devices_to_check(plan, options.wave);
  if (options.is_before_wave && options.wave > 1U) {
    std::ranges::copy(firmware::devices_to_check(plan, *options.wave - 1), std::back_inserter(planned));
    std::ranges::sort(planned);
  }
  source::Source source(options.source);
  ProgressLine progress;
  Look look{.fabric = source.read(progress.callback())};
  std::vector<NodeIndex> present;
  for (const NodeId id : planned) {
    if (const auto node = look.fabric.find(id)) present.push_back(*node);
  }
  if (source.scheduler() != nullptr)
    survey::survey_readings(*source.scheduler(), look.fabric, {ReadingKind::firmware}, {present}, progress.callback());
  look.check = options.is_before_wave ? firmware::check_before_wave(plan, *options.wave, look.fabric)
                                      : firmware::check_burns(plan, options.wave, look.fabric);
  return look;
}

Look look_until_well(const firmware::BurnPlan& plan, const FirmwareOptions& options, Clock& clock) {
  const Instant deadline = clock.now() + from_seconds(options.wait_seconds);
  // Each look is a walk, and the subnet manager is busy with the same switches.
  for (Duration pause = 500ms;; pause = std::min<Duration>(2 * pause, 8s)) {
    const bool is_last = clock.now() >= deadline;
    try {
      Look look = look_once(plan, options);
      if (is_last || look.check.shortfalls.empty()) return look;
    } catch (const AccessError&) {
      if (is_last) throw;
    }
    clock.sleep_until(std::min(clock.now() + pause, deadline));
  }
}

void print_check(std::ostream& out, const firmware::BurnCheck& check) {
  for (const firmware::Shortfall& shortfall : check.shortfalls) {
    out << (shortfall.is_unknown() ? paint("unknown:", Tone::warning) : paint("failed:", Tone::bad)) << ' '
        << shortfall.summary << '\n';
  }
  const std::string scope =
      (check.devices > 0 ? counted(check.devices, "device") + " and " : "") + counted(check.links, "link");
  if (check.shortfalls.empty()) {
    out << paint("Verified:", Tone::good) << ' ' << scope << ", all as planned.\n";
  } else {
    out << fmt::format("Not verified: {} among {}.\n", counted(check.shortfalls.size(), "problem"), scope);
  }
}

}  // namespace

Exit verify_update(const FirmwareOptions& options) {
  if (!options.source.selector.selects_all()) {
    throw InputError("verify takes its devices from the plan", "give --hosts and --rail to 'ibfw plan'");
  }
  if (options.source.from && options.wait_seconds > 0) throw InputError("--wait needs a live fabric, not --from");
  if (options.source.from == "-" && options.plan_file == "-") {
    throw InputError("the plan and --from cannot both be standard input");
  }
  const firmware::BurnPlan plan = firmware::read_plan_json(
      json::Document(read_text_file(options.plan_file, kLargestPlan), input_name(options.plan_file)));
  const auto [fabric, check] = look_until_well(plan, options, system_clock());

  if (options.json) {
    firmware::write_check_json(std::cout, check, options.wave, fabric.source);
  } else {
    print_check(std::cout, check);
    std::cout.flush();
    warn_if_simulated(fabric);
  }
  if (check.shortfalls.empty()) return Exit::clean;
  warn_of_gaps(fabric, fabric.gaps);
  return std::ranges::all_of(check.shortfalls, &firmware::Shortfall::is_unknown) ? Exit::partial : Exit::findings;
}

}  // namespace fabric_inspect::cli
