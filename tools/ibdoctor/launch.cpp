#include "ibdoctor/launch.hpp"

#include <fmt/format.h>

#include <iostream>

#include "checks/diagnosis_json.hpp"
#include "common/host_addresses.hpp"
#include "common/stop_signals.hpp"
#include "common/table.hpp"
#include "ibdoctor/report.hpp"
#include "jobs/this_job.hpp"
#include "launch/ladder.hpp"

namespace fabric_inspect::cli {

namespace {

launch::LadderOptions ladder_options_of(const DoctorOptions& options) {
  const std::vector<std::string>& listed = options.source.selector.hosts;
  if (options.names_job() && !listed.empty()) throw InputError("give either --hosts or a job");
  launch::LadderOptions ladder{
      .method = {options.launcher.value_or(options.job ? launch::Launcher::srun : launch::usual_launcher())},
      .time_limit = from_seconds(options.time_limit),
      .sysfs = options.sysfs,
      .question = question_of(options, {{}, options.source.selector.rail}),
      .is_interrupted = is_stop_requested};
  if (options.job) {
    const jobs::Job job = slurm_job(*options.job);
    if (job.ended)
      throw InputError(fmt::format("job {} has ended", job.id),
                       "see what happened with 'ibdoctor --replay FILE --job', or name hosts with --hosts");
    ladder.hosts = job.hosts;
    // The job's own steps hold its CPUs.
    if (ladder.method.launcher == launch::Launcher::srun) ladder.method = {launch::Launcher::srun, job.id, true};
  } else {
    ladder.hosts = listed.empty() ? jobs::hosts_of_this_job() : hosts_behind(listed, options.source);
  }
  sort_unique(ladder.hosts);
  return ladder;
}

void print_rungs(std::ostream& out, const launch::Climb& climb) {
  Table table({{"RUNG"}, {"RESULT"}, {"DETAIL"}});
  for (const launch::RungResult& each : climb.rungs) {
    const Tone tone = each.state == launch::RungState::passed   ? Tone::good
                      : each.state == launch::RungState::broken ? Tone::bad
                                                                : Tone::dim;
    table.add_row({fmt::format("{} {}", static_cast<int>(each.rung) + 1, word(each.rung)),
                   {word(each.state), tone},
                   each.detail});
  }
  out << '\n';
  table.print(out);
}

Subject subject_of_launch(const launch::LadderOptions& ladder, const launch::Climb& climb) {
  const std::string hosts = checks::list_names(ladder.hosts);
  if (!climb.first_broken) return {"in starting a job on " + hosts, "by " + describe(ladder.method)};
  const checks::Verdict verdict = climb.diagnosis.verdict;
  return {
      (verdict == checks::Verdict::launcher ? "in the launcher, for "
       : verdict == checks::Verdict::host   ? "among the hosts "
                                            : "in the fabric between ") +
          hosts,
      fmt::format("it breaks at rung {}, {}", static_cast<int>(*climb.first_broken) + 1, word(*climb.first_broken))};
}

}  // namespace

checks::Diagnosis report_launch(const DoctorOptions& options) {
  const launch::LadderOptions ladder = ladder_options_of(options);
  catch_stop_signals(std::chrono::seconds(10));
  launch::Climb climb = launch::climb_ladder(ladder);
  if (!options.json) {
    print_diagnosis(std::cout, climb.diagnosis, subject_of_launch(ladder, climb), options.verbose);
    print_rungs(std::cout, climb);
    return std::move(climb.diagnosis);
  }
  checks::write_diagnosis(std::cout, climb.diagnosis, std::nullopt, [&](json::Writer& json) {
    json.object("launch", [&] {
      json.member("launcher", ladder.method.launcher);
      json.values("hosts", ladder.hosts);
      json.member("first_broken", climb.first_broken);
      json.objects("rungs", climb.rungs, [&](const launch::RungResult& each) {
        json.member("rung", each.rung);
        json.member("state", each.state);
        json.member("detail", each.detail);
      });
    });
  });
  return std::move(climb.diagnosis);
}

void serve_as_probe(const launch::ProbeOrder& order) {
  launch::run_probe(order, [](const std::string& line) { std::cout << line << std::flush; });
}

}  // namespace fabric_inspect::cli
