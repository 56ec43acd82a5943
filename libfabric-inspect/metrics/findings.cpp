#include <algorithm>
#include <set>

#include "checks/fabric/check_context.hpp"
#include "checks/fabric/fabric_checks.hpp"
#include "metrics/families.hpp"

namespace fabric_inspect::metrics {
namespace {

Labels place_labels(const Fabric& fabric, const checks::Fault& fault) {
  const auto index = fault.place.node ? fabric.find(*fault.place.node) : std::nullopt;
  const PortNumber port = fault.place.port.value_or(0);
  Labels labels("guid", index ? to_string(port_guid(fabric, {*index, port})) : "");
  labels.add("port", port != 0 ? std::to_string(port) : "")
      .add("name", fault.place.name)
      .add("uplink", fault.peer ? fault.peer->name : "");
  return labels;
}

}  // namespace

void write_findings(Exposition& out, const Fabric& fabric, const checks::Diagnosis& diagnosis,
                    const ServedFaults& served) {
  out.gauge("infiniband_doctor_findings", "What ibdoctor would report. A check that could not run has no series.");
  for (const checks::FabricCheck& check : checks::fabric_checks()) {
    if (!served.has_check(check.check)) continue;
    const bool is_skipped = std::ranges::count(diagnosis.skipped, check.check, &checks::Skipped::check) > 0 ||
                            std::ranges::count(diagnosis.checks_run, check.check) == 0;
    for (const checks::Severity severity : values_of<checks::Severity>()) {
      const auto count = std::ranges::count_if(diagnosis.findings, [&](const checks::Finding& each) {
        return each.check == check.check && each.severity == severity && served.has_finding(each);
      });
      // With one reading a check judges totals alone, and a 0 would claim more.
      if (!is_skipped || count > 0)
        out.count(Labels("check", word(check.check)).add("severity", word(severity)), count);
    }
  }

  std::set<Labels> places;  // two faults of one check can be at one place
  for (const checks::Finding& finding : diagnosis.findings) {
    if (finding.severity == checks::Severity::note) continue;
    const Labels what = Labels("check", word(finding.check)).add("severity", word(finding.severity));
    for (const checks::Fault& fault : finding.faults) {
      if (served.has_place(finding.check, fault.at, fault.peer))
        places.insert(Labels(what).add(place_labels(fabric, fault)));
      for (const PortRef other : fault.also_at) {
        if (!served.has_place(finding.check, other)) continue;
        const std::optional<PortRef> peer = other.port != 0 ? fabric.port(other).peer : std::nullopt;
        const checks::Fault there{.place = checks::place_of(fabric, other),
                                  .peer = peer ? std::optional(checks::place_of(fabric, *peer)) : std::nullopt};
        places.insert(Labels(what).add(place_labels(fabric, there)));
      }
    }
  }
  out.gauge("infiniband_doctor_fault_info", "Each place of a warning or an error.");
  for (const Labels& place : places) out.flag(place);

  out.gauge("infiniband_doctor_skipped_info", "A check that did not run, and why.");
  for (const checks::Skipped& skipped : diagnosis.skipped) {
    if (served.has_check(skipped.check))
      out.flag(Labels("check", word(skipped.check)).add("cause", word(skipped.cause)));
  }
}

}  // namespace fabric_inspect::metrics
