// What ibdoctor prints for programs: docs/schemas/doctor.schema.json and doctor-host.schema.json.
#pragma once

#include <functional>
#include <iosfwd>

#include "checks/host/host_comparison.hpp"
#include "host/host_facts.hpp"
#include "json/writer.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::checks {

/// `source` is empty where no fabric was judged. `more` adds the members of one command.
void write_diagnosis(std::ostream& out, const Diagnosis& diagnosis, std::optional<Provenance> source = std::nullopt,
                     const std::function<void(json::Writer&)>& more = {});

/// On one line, so that the output of many hosts can be joined.
void write_host_report(std::ostream& out, const host::HostFacts& facts, const host::Software& software,
                       const Diagnosis& diagnosis);

}  // namespace fabric_inspect::checks
