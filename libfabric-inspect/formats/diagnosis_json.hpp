// What ibdoctor prints for programs: docs/schemas/doctor.schema.json and doctor-host.schema.json.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "checks/host_comparison.hpp"
#include "host/host_facts.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect {

/// `source` is empty where no fabric was judged.
void write_diagnosis(std::ostream& out, const Diagnosis& diagnosis, std::optional<Provenance> source = std::nullopt);

/// On one line, so that the output of many hosts can be joined.
void write_host_report(std::ostream& out, const HostFacts& facts, const Software& software, const Diagnosis& diagnosis);

struct HostReports {
  std::vector<HostReport> reports;
  std::vector<std::string> unreadable;  // a sentence for each line that should have been a report
};

/// Adds the reports in the output of srun, pdsh or the like, whose labels before each line are passed over, or the one
/// that a file holds on many lines. `name` is what messages call the text. Throws InputError past a limit.
void read_host_reports(std::string_view text, const std::string& name, HostReports& into);

}  // namespace fabric_inspect
