#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checks/fabric_checks.hpp"
#include "host/sysfs.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

enum class Consultation : std::uint8_t { fabric, host, compare, checks };

struct DoctorOptions {
  Consultation command = Consultation::fabric;
  SourceOptions source;
  std::optional<std::string> job;
  bool this_job = false;
  std::optional<double> watch_seconds;
  std::optional<std::string> since;
  std::optional<std::string> save;
  std::optional<LinkRate> expected_rate;
  std::vector<std::string> only;
  std::vector<std::string> skip;
  std::optional<std::string> ignore_file;
  Severity fail_on = Severity::warning;
  bool json = false;
  bool verbose = false;
  std::string sysfs = kSysfsRoot;
  std::vector<std::string> reports;
};

/// Nothing where the user wanted only help. Throws InputError.
std::optional<DoctorOptions> parse_doctor_options(int argc, char** argv);

/// With the ignore file read: the one given, else the site's if there is one.
CheckRules rules_of(const DoctorOptions& options);

}  // namespace fabric_inspect::cli
