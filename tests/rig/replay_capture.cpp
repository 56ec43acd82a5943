// Walks a site's capture with today's code, and prints the snapshot. README.md beside this file says how to use it.
#include <iostream>

#include "capture/observer.hpp"
#include "capture/replay_transport.hpp"
#include "common/caveats.hpp"
#include "common/command_line.hpp"
#include "saved/snapshot.hpp"
#include "survey/model_trial.hpp"
#include "survey/readings.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::cli {
namespace {

Exit replay_capture(int argc, char** argv) {
  std::string path;
  ReadingKinds readings;
  mad::Limits limits;
  bool is_of_models = false;
  CommandLine line("replay-capture", "The snapshot that 'ibwalk --json' makes of the answers in a capture.");
  line.positional("FILE", text(path), "From --capture").required();
  for (const char* option : {"--firmware", "--counters", "--routes", "--error-details", "--physical"}) {
    const Parser ask = [&readings, option](const std::string&) { readings.add(readings_of_option(option)); };
    line.action(option, ask, "As for ibwalk");
  }
  line.flag("--models", is_of_models, "The capture is of 'ibwalk models'");
  const Parser timeout = [&](const std::string& given) {
    limits.retry.timeout = std::chrono::milliseconds(parse_whole_number(given, 1, 60'000));
  };
  line.option("-t,--timeout", "MS", timeout, "As the site gave it");
  line.examples({"replay-capture walk.pcap --firmware --counters --routes > site.json"});
  if (!line.parse(argc, argv)) return Exit::clean;

  auto owned = std::make_unique<test::ReplayTransport>(test::read_capture(path));
  test::ReplayTransport& replay = *owned;
  const auto tally = std::make_shared<capture::Tally>();
  const std::unique_ptr<mad::Transport> transport = capture::observed(std::move(owned), tally, replay);
  mad::Scheduler scheduler(*transport, replay, limits);
  Fabric fabric = survey::walk(scheduler);
  if (is_of_models) {
    for (const auto [node, count] : survey::one_of_each_model(fabric, topology::select_part(fabric, {}).node_list()))
      survey::try_device(scheduler, *tally, fabric, node, readings.has(ReadingKind::physical));
  } else {
    survey::survey_readings(scheduler, fabric, readings, survey::whole_fabric(fabric));
  }
  saved::write_snapshot(std::cout, fabric);
  if (replay.unasked() > 0) warn("not asked for: " + counted(replay.unasked(), "captured request"));
  if (replay.unknown() > 0) warn("not in the capture, and so timed out: " + counted(replay.unknown(), "request"));
  const Exit exit = warn_if_partial(Observation(fabric));
  return replay.unknown() > 0 ? Exit::partial : exit;
}

}  // namespace
}  // namespace fabric_inspect::cli

int main(int argc, char** argv) {
  return fabric_inspect::cli::run("replay-capture", [&] { return fabric_inspect::cli::replay_capture(argc, argv); });
}
