#include "ibtop/options.hpp"

#include <algorithm>
#include <cctype>

#include "common/source_options.hpp"
#include "host/sysfs.hpp"
#include "tui/terminal.hpp"

namespace fabric_inspect::cli {
namespace {

Parser duration(auto& into, double least, double most) {
  return [=, &into](const std::string& given) { into = from_seconds(parse_seconds(given, least, most)); };
}

Parser view_list(std::vector<tui::View>& into) {
  return [&into](const std::string& given) {
    for (const std::string_view name : split(given, ", ")) into.push_back(parse_choice<tui::View>(std::string(name)));
  };
}

void refuse_conflicts(const TopOptions& options) {
  const source::SourceOptions& source = options.source;
  refuse_beside_replay(options, options, source);
  if (options.sysfs && options.checks.physical) throw InputError("--local sends no MAD, and takes no --physical");
  if (options.sysfs && (source.demo || options.names_job() || !source.selector.selects_all())) {
    throw InputError("--local shows one host's adapters, and takes no --demo, --job, --hosts or --rail",
                     "-C chooses one of them");
  }
}

}  // namespace

std::optional<TopOptions> parse_top_options(int argc, char** argv) {
  constexpr double day = 86'400;
  TopOptions options;
  bool batch = false, json = false, quiet = false, local = false, bytes = false;
  CommandLine line("ibtop", "Traffic, congestion and errors of a whole InfiniBand fabric, live. It resets nothing.");
  line.option("-d,--delay", "SECONDS", duration(options.interval, 0.01, day), "From one frame to the next (1)");
  line.option("-n,--frames", "N", number(options.most_frames, 1, UINT32_MAX), "Stop after so many frames");
  line.flag("-b,--batch", batch, "Plain tables, as when the output is no terminal");
  const Option json_flag = line.flag("--json", json, "A frame a line, with every linked port");
  line.option("--view", "NAMES", view_list(options.views),
              join({kWords<tui::View>.begin(), kWords<tui::View>.end()}, ","))
      .suggest(kWords<tui::View>)
      .repeatable()
      .excludes(json_flag);
  line.flag("--bytes", bytes, "Rates in bytes a second, not bits");
  add_job_options(line, options);
  add_check_options(line, options.checks, ChecksAre::a_part);

  const Parser keep = [&options](const std::string& given) {
    duration(options.keep.time, 0.1, 3650 * day)(given);
    // Read as seconds, a forgotten "h" would erase the night.
    if (std::isalpha(static_cast<unsigned char>(trim(given).back())) == 0)
      throw InputError("'" + given + "' needs a unit, as in 12h or 7d");
  };
  const Option record = line.option("--record", "FILE", text(options.record), "Also append the raw samples to FILE");
  line.option("--keep", "DURATION", keep, "Drop what is older from FILE: 12h, 7d").needs(record);
  line.option("--max-size", "BYTES", file_size(options.keep.bytes), "Drop the oldest to stay within it: 2G")
      .needs(record);
  line.flag("-q,--quiet", quiet, "Only record").needs(record).excludes(json_flag);
  const Option replay = add_replay_options(line, options).excludes(record);
  const Option local_flag =
      line.flag("--local", local, "This host's adapters, RoCE too; needs no privilege").excludes(replay);
  const Option sysfs =
      line.option("--sysfs", "DIR", text(options.sysfs), "The same, from another tree than /sys").excludes(replay);
  const auto reaches_no_fabric = [&] { return options.replay || local || options.sysfs; };
  add_source_options(line, options.source, reaches_no_fabric)
      .excludes(record)
      .excludes(replay)
      .excludes(local_flag)
      .excludes(sysfs);
  line.examples({"ibtop --demo", "ibtop --job 4102", "ibtop -b -n 1 --view errors,congestion",
                 "ibtop --record night.db --keep 12h -d 5", "ibtop --replay night.db --at 03:10"});
  if (!line.parse(argc, argv)) return std::nullopt;

  if (local && !options.sysfs) options.sysfs = host::kSysfsRoot;
  if (options.views.empty()) options.views.push_back(tui::View::hosts);
  if (bytes) options.unit = tui::Unit::bytes;
  if (batch || options.source.from || !tui::has_screen()) options.output = TopOptions::Output::tables;
  if (json) options.output = TopOptions::Output::json;
  if (quiet) options.output = TopOptions::Output::none;
  refuse_conflicts(options);
  return options;
}

}  // namespace fabric_inspect::cli
