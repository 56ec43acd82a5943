#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>

#include "common/host_addresses.hpp"
#include "common/run.hpp"
#include "ibrtt/options.hpp"
#include "ibrtt/reports.hpp"
#include "rtt/client.hpp"
#include "rtt/matrix.hpp"
#include "rtt/server.hpp"
#include "verbs/devices.hpp"

namespace fabric_inspect::rtt {
namespace {

using cli::Exit;

Exit report_pair(const Options& options, const Measurements& measurements) {
  if (options.json) {
    write_measurements(std::cout, measurements);
  } else {
    print_measurements(std::cout, measurements, options.histogram || options.sizes.size() <= 1);
  }
  std::cout.flush();
  if (measurements.setup.shares_cpu()) {
    cli::warn("both ends had to share one CPU, so these times are mostly the scheduler's; give ibrtt two");
  }
  if (!measurements.problem) return Exit::clean;
  cli::warn(measurements.problem->detail);
  return measurements.problem->cause == verbs::Trouble::payload_corrupt ? Exit::findings : Exit::partial;
}

std::vector<std::string> names_of(const std::vector<Member>& members) {
  std::map<std::optional<std::string>, unsigned> ranks_on;
  for (const Member& member : members) ++ranks_on[member.host];
  std::vector<std::string> names;
  for (const Member& member : members) {
    if (!member.host) {
      names.push_back(fmt::format("rank {}", names.size()));
    } else {
      names.push_back(*member.host + (ranks_on[member.host] > 1 ? fmt::format("#{}", names.size()) : ""));
    }
  }
  return names;
}

Exit run_matrix(const Options& options) {
  const auto launch = jobs::read_launch(std::getenv);
  if (!launch || launch->size < 2) {
    throw InputError(launch ? "this job has only one rank" : "no launcher started this process",
                     "run one on each host, as in 'srun --ntasks-per-node=1 ibrtt matrix' or under mpirun");
  }
  const auto leader = options.leader ? options.leader : launch->first_host;
  if (!leader) throw InputError("the ranks do not know where to meet", "name rank 0's host with --leader HOST");
  const MatrixOptions matrix{*launch,        control_of(options),  plan_of(options), options.rail, options.cross_rail,
                             options.rounds, tolerance_of(options)};
  if (launch->rank != 0) {
    follow_matrix(*leader, matrix, cli::warn);
    return Exit::clean;  // rank 0 has the verdict
  }

  MatrixReport report{
      .job = lead_matrix(matrix, cli::warn), .test = matrix.plan.round_trips.front(), .tolerance = matrix.tolerance};
  const std::vector<Member>& members = report.job.members;
  if (std::ranges::all_of(members, [](const Member& member) { return member.problem.has_value(); })) {
    throw AccessError("no rank can measure; rank 0 reports: " + members.front().problem->detail, "");
  }
  report.verdict = judge(report.job, report.tolerance);
  report.names = names_of(members);
  (options.json ? write_matrix : print_matrix)(std::cout, report);
  if (!report.verdict.findings.empty()) return Exit::findings;
  return report.verdict.untested.empty() ? Exit::clean : Exit::partial;
}

Exit show_topology(const Options& options) {
  const host::Machine machine = options.xml ? host::read_machine_xml(*options.xml) : host::read_this_machine();
  if (machine.adapters.empty()) {
    throw options.xml ? AccessError("the topology holds no RDMA adapter",
                                    "write it on a host whose adapter's driver is loaded, and without --no-io")
                      : AccessError("no verbs device on this host", "load the adapter's driver, or use --xml FILE");
  }
  (options.json ? write_topology : print_topology)(std::cout, machine);
  return Exit::clean;
}

Exit run_mode(const Options& options) {
  // A rank tells its trouble to rank 0 instead.
  if (options.route.near.device && options.mode != Mode::matrix) verbs::check_opens(*options.route.near.device);
  if (options.route.far.device && options.mode == Mode::loopback) verbs::check_opens(*options.route.far.device);
  switch (options.mode) {
    case Mode::client:
      return report_pair(
          options, measure_host(cli::hosts_behind({*options.host}, {}).front(), plan_of(options), control_of(options)));
    case Mode::loopback:
      return report_pair(options, measure_loopback(plan_of(options), std::chrono::milliseconds(options.timeout_ms)));
    case Mode::matrix: return run_matrix(options);
    case Mode::topology: return show_topology(options);
    case Mode::serve: break;
  }
  serve({options.route.near, {options.max_size, from_seconds(options.max_time)}, from_seconds(options.idle)},
        control_of(options), cli::warn);
  return Exit::clean;
}

}  // namespace
}  // namespace fabric_inspect::rtt

int main(int argc, char** argv) {
  using namespace fabric_inspect;
  return cli::run("ibrtt", [&] {
    const auto options = rtt::parse_options(argc, argv);
    return options ? rtt::run_mode(*options) : cli::Exit::clean;
  });
}
