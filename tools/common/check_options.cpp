#include "common/check_options.hpp"

#include <unistd.h>

#include <algorithm>
#include <variant>

#include "base/file.hpp"
#include "common/run.hpp"
#include "diff/plan/plan_cells.hpp"
#include "diff/plan/plan_reader.hpp"
#include "source/saved_fabric.hpp"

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
    const std::size_t mark = given.rfind('=');
    const std::optional<LinkRate> rate = diff::parse_rate_cell(trim(std::string_view(given).substr(mark + 1)));
    if (!rate) throw InputError("'" + given + "' is not a rate such as 4xNDR, HDR100 or 400G, or such as 'store*=HDR'");
    if (mark == std::string::npos) into.expected_rate = rate;
    if (mark != std::string::npos)
      into.host_rates.add(std::string(trim(std::string_view(given).substr(0, mark))), *rate);
  };
  const Parser ignore = [&into](const std::string& given) {
    if (into.ignore_file)
      warn("--ignore is given twice: '" + given + "' is read, and '" + *into.ignore_file + "' is not");
    into.ignore_file = given;
  };
  command.option("--expect", "RATE", expect, "A slower link is an error: 4xNDR, or HOSTS=4xHDR").repeatable();
  const std::string heading = checks == ChecksAre::the_main_work ? "Options" : "";
  command.option("--only", "CHECKS", check_names(into.only), "Run only these checks").repeatable().group(heading);
  command.option("--skip", "CHECKS", check_names(into.skip), "Leave these checks out").repeatable().group(heading);
  command.option("--ignore", "FILE", ignore, "Known findings, to accept").repeatable();
}

Option add_plan_option(Command& command, CheckOptions& into, const std::string& help) {
  return command.option("--plan", "FILE", text(into.plan_file), help);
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
  checks::FabricQuestion question{std::move(selector), options.expected_rate, rules_of(options), options.physical,
                                  options.host_rates};
  if (!options.plan_file) return question;
  auto saved = source::read_fabric_or_plan(*options.plan_file);
  auto* plan = std::get_if<diff::CablingPlan>(&saved);
  if (plan == nullptr)
    throw InputError("--plan: " + input_name(*options.plan_file) + " is a saved fabric",
                     "make a plan of it with 'ibwalk --format csv'");
  for (const std::string& sentence : diff::describe_passed_over(*plan)) warn(sentence);
  question.plan = std::make_shared<diff::CablingPlan>(std::move(*plan));
  return question;
}

}  // namespace fabric_inspect::cli
