// Files that describe a fabric, or what is to become of it.
#include <sstream>

#include "checks/diagnosis_json.hpp"
#include "checks/fabric/doctor_case.hpp"
#include "checks/host/host_reports.hpp"
#include "diff/changes_json.hpp"
#include "firmware/burn/burn_json.hpp"
#include "fuzz/fuzzers.hpp"
#include "fuzz/harness.hpp"
#include "source/saved_fabric.hpp"

namespace fabric_inspect::fuzz {

void dump(std::string_view input) { use_fabric(source::read_saved_fabric(as_file(input))); }

void snapshot(std::string_view input) {
  const checks::DoctorCase saved = checks::read_case(json::Document(std::string(input), "the snapshot"));
  use_fabric(saved.fabric);
  if (saved.question) checks::diagnose(saved.fabric, saved.earlier ? &*saved.earlier : nullptr, *saved.question);
}

void cabling_plan(std::string_view input) {
  const auto content = source::read_fabric_or_plan(as_file(input));
  const auto* plan = std::get_if<diff::CablingPlan>(&content);
  if (plan == nullptr) throw InputError("it is a fabric");
  Fabric nameless = small_fabric();
  for (Node& node : nameless.nodes) {
    if (node.is_switch()) node.description = "Quantum Mellanox Technologies";
  }
  for (const Fabric& fabric : {small_fabric(), nameless}) {
    std::ostringstream out;
    require_printable(diff::describe_shared_switch_names(*plan, fabric).value_or(""));
    diff::write_comparison(out, {diff::check_plan(*plan, fabric).work, *plan});
    require_printable(out.str());
  }
}

void burn_plan(std::string_view input) {
  const firmware::BurnPlan plan = firmware::read_plan_json(json::Document(std::string(input), "the plan"));
  std::ostringstream out;
  firmware::write_check_json(out, firmware::check_burns(plan, std::nullopt, small_fabric()), std::nullopt,
                             Provenance::demo);
  for (std::size_t wave = 1; wave <= plan.waves.size(); ++wave) {
    firmware::write_check_json(out, firmware::check_burns(plan, wave, small_fabric()), wave, Provenance::demo);
  }
  require_printable(out.str());
}

void host_reports(std::string_view input) {
  checks::HostReports read;
  checks::read_host_reports(input, "the reports", read);
  if (read.reports.empty()) throw InputError("there is no report");
  std::ostringstream out;
  checks::write_diagnosis(out, checks::compare_hosts(read.reports, {}, read.unreadable));
  require_printable(out.str());
}

}  // namespace fabric_inspect::fuzz
