#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/run.hpp"
#include "firmware/burn/burn_plan.hpp"
#include "firmware/expectations.hpp"
#include "firmware/image/image_files.hpp"
#include "host/sysfs.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

struct FirmwareOptions {
  source::SourceOptions source;
  bool json = false;

  // query and plan
  bool switches = false;
  bool adapters = false;
  bool list = false;

  // query
  std::vector<std::string> targets;
  std::vector<firmware::Expectation> expectations;
  bool local = false;
  std::string sysfs = host::kSysfsRoot;

  // image and plan
  std::vector<std::string> paths;

  // plan
  firmware::BurnOptions burn;
  std::vector<std::vector<std::string>> keep_up;
  bool script = false;

  // verify
  std::string plan_file;
  std::optional<std::size_t> wave;
  bool is_before_wave = false;
  double wait_seconds = 0;
};

Exit query_firmware(const FirmwareOptions& options);
Exit describe_images(const FirmwareOptions& options);
Exit plan_update(const FirmwareOptions& options);
Exit verify_update(const FirmwareOptions& options);

/// On standard error.
void warn_of_skipped(const std::vector<firmware::SkippedFile>& skipped);

}  // namespace fabric_inspect::cli
