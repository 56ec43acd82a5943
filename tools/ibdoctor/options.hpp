#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "common/check_options.hpp"
#include "common/job_option.hpp"
#include "common/replay_options.hpp"
#include "host/sysfs.hpp"
#include "launch/launchers.hpp"
#include "launch/probe.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

enum class DoctorCommand : std::uint8_t { fabric, host, compare, launch, checks };

enum class VerdictFormat : std::uint8_t { text, json, csv, html };
constexpr auto words_of(VerdictFormat) { return words("text", "json", "csv", "html"); }

struct DoctorOptions : CheckOptions, JobOptions, ReplayOptions {
  DoctorCommand command = DoctorCommand::fabric;
  source::SourceOptions source;
  std::optional<double> watch_seconds;
  std::optional<std::string> since;
  std::optional<std::string> save;
  checks::Severity fail_on = checks::Severity::warning;
  std::optional<std::string> state;
  bool only_new = false;
  VerdictFormat format = VerdictFormat::text;  // never json, which sets the flag
  bool json = false;
  bool verbose = false;
  std::string sysfs = host::kSysfsRoot;
  std::vector<std::string> reports;
  std::optional<launch::Launcher> launcher;
  double time_limit = 60;
  std::optional<launch::ProbeOrder> probe;
};

/// Nothing where the user wanted only help. Throws InputError.
std::optional<DoctorOptions> parse_doctor_options(int argc, char** argv);

}  // namespace fabric_inspect::cli
