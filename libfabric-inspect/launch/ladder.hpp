// `ibdoctor launch`: the four things that a job needs in order to start, each of which needs those before it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "launch/launchers.hpp"

namespace fabric_inspect::launch {

enum class Rung : std::uint8_t { start, reach, hosts, verbs };
constexpr auto words_of(Rung) { return words("start", "reach", "hosts", "verbs"); }

/// `partial`: nothing broke, and not every host was tried.
enum class RungState : std::uint8_t { passed, broken, partial, skipped };
constexpr auto words_of(RungState) { return words("passed", "broken", "partial", "skipped"); }

struct RungResult {
  Rung rung = Rung::start;
  RungState state = RungState::skipped;
  std::string detail;
};

struct LaunchCheck {
  checks::Check check;
  std::string_view finds;
};
/// The third rung has the checks of `host` and `compare`.
std::span<const LaunchCheck> launch_checks();

struct LadderOptions {
  std::vector<std::string> hosts;
  Method method;
  Duration time_limit{};
  std::string sysfs;
  checks::FabricQuestion question;
  std::function<bool()> is_interrupted = [] { return false; };
};

struct Climb {
  std::vector<RungResult> rungs;
  std::optional<Rung> first_broken;
  checks::Diagnosis diagnosis;
};

/// Ends within the time limit, with all that it has started. Throws InputError and AccessError.
Climb climb_ladder(const LadderOptions& options);

}  // namespace fabric_inspect::launch
