// All that a verdict rests on. It is a snapshot with one more member, so every tool can open it.
#pragma once

#include <iosfwd>
#include <optional>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "jobs/job.hpp"
#include "json/reader.hpp"

namespace fabric_inspect::checks {

struct DoctorCase {
  Fabric fabric;
  std::optional<Fabric> earlier;
  std::optional<FabricQuestion> question;
  std::vector<jobs::Job> running{};  // their ids and hosts, where a finding needed them
};

/// The case must have its question.
void write_case(std::ostream& out, const DoctorCase& saved);

/// A plain snapshot is a case without an earlier reading or a question. Throws InputError.
DoctorCase read_case(const json::Document& document);

}  // namespace fabric_inspect::checks
