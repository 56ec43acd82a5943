#include <charconv>

#include "common/source_options.hpp"
#include "ibfw/commands.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::cli {
namespace {

/// "25" and "25%" are alike. A bare "0.25" could be meant either way.
Parser percent(double& into) {
  return [&into](const std::string& given) {
    const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), into);
    const std::string_view unit = trim(end);
    const bool is_in_range = into >= 0 && into <= 100;
    if (error != std::errc{} || !(unit.empty() || unit == "%") || !is_in_range) {
      throw InputError("'" + given + "' is not a percentage from 0% to 100%");
    }
    if (unit.empty() && into > 0 && into < 1) {
      throw InputError("'" + given + "' could be a fraction or a percentage", "write it with a % sign, as in 25%");
    }
  };
}

void add_device_options(Command& command, FirmwareOptions& options) {
  command.flag("--switches", options.switches, "Only switches");
  command.flag("--adapters", options.adapters, "Only adapters");
  command.flag("--list", options.list, "A line for every device");
}

Command add_query(CommandLine& line, FirmwareOptions& options) {
  Command query = line.subcommand("query", "What firmware runs where");
  const Option targets =
      query.positional("TARGET", texts(options.targets), "A host list, name, GUID, LID or MFT device name")
          .repeatable();
  add_device_options(query, options);
  const Parser expectations = [&](const std::string& given) {
    firmware::add_expectations(given, options.expectations);
  };
  query.option("--expect", "PSID=VERSION", expectations, "The version that a board should run").repeatable();
  const Option local =
      query.flag("--local", options.local, "This host's adapters, without privilege").excludes(targets);
  query.option("--sysfs", "DIR", text(options.sysfs), "A copy of /sys").needs(local).group("");
  query.examples({"ibfw query", "ibfw query 'node[01-16]' leaf03 lid-12", "ibfw query --local",
                  "ibfw query --expect MT_0000000223=20.40.1000"});
  return query;
}

Command add_image(CommandLine& line, FirmwareOptions& options) {
  Command image = line.subcommand("image", "What image files hold, and whether they are intact");
  image.positional("PATH", texts(options.paths), "A .bin, a .zip or a folder").repeatable().required();
  image.examples({"ibfw image fw-SX-rel-9_2_8000.bin.zip", "ibfw image --json images/"});
  return image;
}

Command add_plan(CommandLine& line, FirmwareOptions& options) {
  Command plan = line.subcommand("plan", "Which image each device needs, and the order of reboots");
  plan.positional("PATH", texts(options.paths), "A .bin, a .zip or a folder").repeatable().required();
  add_device_options(plan, options);
  firmware::BurnOptions& burn = options.burn;
  plan.flag("--allow-downgrade", burn.allow_downgrade, "Also plan images older than what runs");
  const Option loss = plan.option("--max-loss", "PERCENT", percent(burn.limits.max_loss_percent),
                                  "Of a switch's uplinks, in one wave (25%)");
  const Option drain =
      plan.option("--max-drain", "PERCENT", percent(burn.limits.max_drain_percent), "Of the hosts, in one wave (10%)");
  const Parser group = [&](const std::string& given) { options.keep_up.push_back(jobs::read_host_list(given)); };
  const Option keep_up = plan.option("--keep-up", "HOSTS", group, "Never drain two of these together").repeatable();
  plan.flag("--all-at-once", burn.all_at_once, "One wave, for a full outage")
      .excludes(loss)
      .excludes(drain)
      .excludes(keep_up);
  plan.flag("--allow-gaps", burn.allow_gaps, "Make waves although the walk has gaps");
  plan.flag("--script", options.script, "A shell script of mstflint commands");
  plan.examples({"ibfw plan images/", "ibfw plan images/ --switches --script > update.sh",
                 "ibfw plan images/ --json > plan.json"});
  return plan;
}

Command add_verify(CommandLine& line, FirmwareOptions& options) {
  Command verify = line.subcommand("verify", "Whether the planned firmware runs, and every link is back");
  verify.positional("PLAN", text(options.plan_file), "From 'ibfw plan --json'; - is standard input").required();
  const Option wave =
      verify.option("--wave", "N", number(options.wave, 1, 1'000'000), "Only this wave's switches and their links");
  verify.flag("--before", options.is_before_wave, "With --wave: whether it is safe to start").needs(wave);
  verify.option("--wait", "SECONDS", seconds(options.wait_seconds, 0, 86400), "Try again until all is well");
  verify.examples({"ibfw verify plan.json", "ibfw verify plan.json --wave 2 --wait 300"});
  return verify;
}

Exit ibfw(int argc, char** argv) {
  FirmwareOptions options;
  CommandLine line("ibfw", "Everything around a firmware update, except the burn. Each command has its own --help.");
  const Command query = add_query(line, options);
  const Command image = add_image(line, options);
  const Command plan = add_plan(line, options);
  const Command verify = add_verify(line, options);
  line.flag("--json", options.json, "Machine output");
  add_source_options(line, options.source);
  line.examples({"ibfw query --demo", "ibfw plan images/ --script > update.sh"});
  if (!line.parse(argc, argv)) return Exit::clean;

  if (query.chosen()) return query_firmware(options);
  if (image.chosen()) return describe_images(options);
  if (plan.chosen()) return plan_update(options);
  if (verify.chosen()) return verify_update(options);
  throw InputError("name a command: query, image, plan or verify", "see 'ibfw --help'");
}

}  // namespace
}  // namespace fabric_inspect::cli

int main(int argc, char** argv) {
  return fabric_inspect::cli::run("ibfw", [&] { return fabric_inspect::cli::ibfw(argc, argv); });
}
