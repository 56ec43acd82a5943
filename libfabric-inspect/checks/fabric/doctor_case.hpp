// All that a verdict rests on. It is a snapshot with one more member, so every tool can open it.
#pragma once

#include <iosfwd>
#include <optional>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "jobs/job.hpp"
#include "json/reader.hpp"
#include "saved/snapshot_nodes.hpp"

namespace fabric_inspect::checks {

struct DoctorCase {
  Fabric fabric;
  std::optional<Fabric> earlier;
  std::optional<FabricQuestion> question;
  std::vector<jobs::Job> running{};  // their ids and hosts, where a finding needed them
};

/// The case must have its question.
void write_case(std::ostream& out, const DoctorCase& saved);

/// The nodes of a case's two fabrics, for a document that streams them.
struct CaseNodes {
  saved::SnapshotNodes now, earlier;

  std::vector<json::StreamedArray> streams() {
    return {now.stream({"nodes"}), earlier.stream({"doctor", "earlier", "nodes"})};
  }
  /// For a reader of the snapshot alone.
  std::vector<json::StreamedArray> streams_without_earlier();
};

/// A plain snapshot is a case without an earlier reading or a question. Throws InputError.
DoctorCase read_case(const json::Document& document, CaseNodes nodes = {});

}  // namespace fabric_inspect::checks
