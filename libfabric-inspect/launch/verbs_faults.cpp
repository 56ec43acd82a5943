#include <fmt/format.h>

#include <limits>

#include "launch/rung_faults.hpp"
#include "rtt/blame.hpp"

namespace fabric_inspect::launch {

VerbsVerdict judge_round_trips(const rtt::Job& job) {
  constexpr double any_speed = std::numeric_limits<double>::infinity();
  const rtt::Verdict judged = rtt::judge(job, {any_speed, any_speed});
  const auto name_of = [&](unsigned rank, std::optional<unsigned> rail) {
    const std::string& host = *job.members[rank].host;
    return rail ? fmt::format("{} {}", host, to_string(job.rails[*rail].ports[rank].value_or(job.rails[*rail].name)))
                : host;
  };

  VerbsVerdict verdict;
  for (const rtt::End end : judged.untested)
    verdict.unseen.push_back(fmt::format("verbs on {}: it had no partner", name_of(end.rank, end.rail)));
  for (const rtt::Finding& finding : judged.findings) {
    const std::string host = finding.rank ? *job.members[*finding.rank].host : "";
    checks::Fault fault{
        .severity = checks::Severity::error, .evidence = finding.detail, .place = {.name = host, .host = host}};
    if (finding.fault == rtt::Fault::unreachable) {
      fault.summary = !finding.rank ? fmt::format("no round trip works on {}", to_string(job.rails[*finding.rail].name))
                      : finding.peer_rank
                          ? fmt::format("no round trip works between {} and {}", name_of(*finding.rank, finding.rail),
                                        name_of(*finding.peer_rank, finding.peer_rail))
                          : fmt::format("round trips with {} fail", name_of(*finding.rank, finding.rail));
      fault.remedy =
          "have root run 'ibdoctor --hosts' for them; if jobs do not use that adapter, leave it out with --rail";
      fault.kind = {"adapters or pairs fail their round trips"};
    } else if (finding.fault == rtt::Fault::unusable || finding.fault == rtt::Fault::adapter_missing) {
      fault.summary = name_of(*finding.rank, finding.rail) + " cannot use verbs";
      fault.remedy = "run 'ibrtt loopback' and 'ibdoctor host' there";
      fault.kind = {"hosts or adapters cannot use verbs"};
      verdict.blames_hosts = true;
    } else {
      verdict.unseen.push_back(fmt::format("verbs on {}: {}", host, finding.detail));
      continue;
    }
    verdict.faults.push_back(std::move(fault));
  }
  return verdict;
}

}  // namespace fabric_inspect::launch
