// What checks report. A check names single faults; those that are alike then become one finding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "base/words.hpp"
#include "checks/check.hpp"
#include "diff/plan/plan_entry.hpp"
#include "model/ids.hpp"

namespace fabric_inspect::checks {

enum class Severity : std::uint8_t { note, warning, error };
constexpr auto words_of(Severity) { return words("note", "warning", "error"); }

/// A node or one of its ports, in terms that outlast the Fabric.
struct Place {
  std::optional<NodeId> node;
  std::optional<PortNumber> port;
  std::string name;
  std::string host;      // empty where there is none
  std::string brief;     // what a list calls a switch or a router
  std::string label{};   // on the panel
  std::string serial{};  // of the port's module
};

/// How many faults of a kind read as one.
struct Kind {
  /// Follows their count: "leaves have {} uplinks of 20". "{}" stands for the range of their figures. Faults without
  /// this text stay apart.
  std::string many;
  std::optional<std::size_t> figure;
  bool has_one_cause = false;  // so that even two are one finding
  bool is_headline = false;    // `many` names the cause, and is the whole summary of any number of faults
};

/// What a state file knows of a fault.
struct FaultHistory {
  std::string id;
  WallTime first_seen;
  bool is_new = false;
  bool is_worse = false;
};

struct FixedFault {
  std::string id;
  Check check;
  Severity severity;
  std::string summary;
  WallTime first_seen;
};

struct Fault {
  Severity severity = Severity::warning;
  std::optional<PortRef> at;  // in the fabric; port 0 is the whole node
  std::string summary;        // names the place
  std::string evidence;
  std::string remedy;
  Kind kind;
  std::vector<PortRef> concerns;  // whose users suffer, where that is not just `at`
  bool concerns_everyone = false;
  std::vector<PortRef> also_at;  // other places that are just as wrong, such as the rest of those that share a LID
  std::vector<std::string> hosts_cut_off;

  // The fabric's checks leave these to diagnose().
  Place place;
  std::optional<Place> peer;
  Check check = Check::other;
  std::vector<Check> also;  // other checks that blame the same cable
  diff::PlanEntry plan{};
  std::optional<FaultHistory> history{};
};
using Faults = std::vector<Fault>;

void add_faults(Faults& faults, Faults more, Check check);

struct Finding {
  Check check;
  Severity severity = Severity::note;
  std::string summary;
  Faults faults;  // at least one; the first has the remedy

  // Of a finding on links between switches: whose routes cross them. Both are left to name_link_users().
  std::vector<std::string> hosts_touched{};
  std::vector<std::string> jobs{};

  /// The hosts at either end of its faults, or touched or cut off by them, each once.
  std::vector<std::string> hosts() const;
};

/// The words are part of the JSON contract: add, never rename.
enum class SkipCause : std::uint8_t {
  not_chosen,
  no_access,
  no_counters,
  no_second_reading,
  no_port_states,
  no_routes,
  no_partitions,
  no_firmware,
  no_managers,
  no_hosts,
  not_in_sysfs,
  other_machine,
  part_of_fabric,
  not_a_tree,
  not_read,
  no_plan,
  adaptive_routing,
  private_tables,
};
constexpr auto words_of(SkipCause) {
  return words("not_chosen", "no_access", "no_counters", "no_second_reading", "no_port_states", "no_routes",
               "no_partitions", "no_firmware", "no_managers", "no_hosts", "not_in_sysfs", "other_machine",
               "part_of_fabric", "not_a_tree", "not_read", "no_plan", "adaptive_routing", "private_tables");
}

struct Skipped {
  SkipCause cause = SkipCause::not_chosen;
  std::string detail;
  Check check = Check::other;
};

enum class Verdict : std::uint8_t { clean, fabric, host, unknown, launcher };
constexpr auto words_of(Verdict) { return words("clean", "fabric", "host", "unknown", "launcher"); }

struct Diagnosis {
  Verdict verdict = Verdict::unknown;
  std::vector<Finding> findings;  // worst first
  std::vector<Skipped> skipped;
  std::vector<std::string> unseen;  // what should have been read and was not; it rules out a clean verdict
  std::size_t accepted = 0;         // faults that the site's ignore file holds
  std::vector<std::string> unused_ignore_lines;
  std::vector<std::string> expired_ignore_lines;
  std::vector<Check> checks_run;    // if only on totals
  std::optional<Duration> watched;  // between the two readings of the counters

  // Only with a state file.
  std::optional<std::vector<FixedFault>> fixed{};
  Faults unconfirmed{};  // earlier errors and warnings that this run neither found nor showed to be mended

  std::size_t count(Severity severity) const;
  /// For when every chosen check was skipped.
  void record_that_no_check_ran();
  /// Sets the verdict: `culprit` where there is an error or a warning.
  void conclude(Verdict culprit);
};

/// Joins the faults that are alike. Worst first, and else in the order given.
std::vector<Finding> gather_findings(Faults faults);

/// One line for each reason: "link-down, congestion (no counters were read)".
std::vector<std::string> describe_skipped(const std::vector<Skipped>& skipped);

/// A line each on what the ignore file accepted, and on its lines that match nothing or have expired.
std::vector<std::string> describe_ignore_file(const Diagnosis& diagnosis);

/// Host ranges, then other names, cut short where they would fill the screen.
std::string list_names(std::vector<std::string> names);

}  // namespace fabric_inspect::checks
