#include "common/check_options.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/file.hpp"
#include "diff/plan/plan_cells.hpp"

namespace fabric_inspect::cli {
namespace {

constexpr const char* kSiteIgnoreFile = "/etc/fabric-inspect/ibdoctor.ignore";

Parser check_names(std::vector<checks::Check>& into) {
  return [&into](const std::string& given) {
    std::ranges::move(checks::parse_check_names(given), std::back_inserter(into));
  };
}

}  // namespace

void add_check_options(Command& command, CheckOptions& into, ChecksAre checks) {
  command.flag(std::string(kPhysicalOption), into.physical, "Also read error rates, modules and sensors");
  const Parser expect = [&into](const std::string& given) {
    into.expected_rate = diff::parse_rate_cell(given);
    if (!into.expected_rate) throw InputError("'" + given + "' is not a rate such as 4xNDR, HDR100 or 400G");
  };
  command.option("--expect", "RATE", expect, "A slower link is an error: 4xNDR");
  const std::string heading = checks == ChecksAre::the_main_work ? "Options" : "";
  command.option("--only", "CHECKS", check_names(into.only), "Run only these checks").repeatable().group(heading);
  command.option("--skip", "CHECKS", check_names(into.skip), "Leave these checks out").repeatable().group(heading);
  command.option("--ignore", "FILE", text(into.ignore_file), "Known findings, to accept");
}

checks::CheckRules rules_of(const CheckOptions& options) {
  checks::CheckRules rules{options.only, options.skip};
  const std::string path = options.ignore_file.value_or(kSiteIgnoreFile);
  if (options.ignore_file || ::access(kSiteIgnoreFile, F_OK) == 0) {
    rules.ignore = checks::IgnoreList(read_text_file(path, 16 * kMebibyte), input_name(path));
  }
  return rules;
}

checks::FabricQuestion question_of(const CheckOptions& options, topology::Selector selector) {
  return {std::move(selector), options.expected_rate, rules_of(options), options.physical};
}

}  // namespace fabric_inspect::cli
