#include "source/saved_fabric.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "checks/fabric/doctor_case.hpp"
#include "diff/plan/plan_reader.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "saved/snapshot.hpp"

namespace fabric_inspect::source {
namespace {

/// A shell's prompt can start with a brace too.
bool starts_as_json_object(std::string_view text) {
  text = trim(text);
  return text.starts_with('{') && (text.size() == 1 || trim(text.substr(1)).find_first_of("\"}") == 0);
}

std::variant<Fabric, diff::CablingPlan> read_by_content(std::string text, const std::string& name,
                                                        const std::string& expected) {
  if (trim(text).empty()) throw InputError(name + " is empty");
  if (starts_as_json_object(text)) return saved::read_snapshot(json::Document(std::move(text), name));
  if (text.starts_with("SQLite format 3")) {
    throw InputError(name + " is a database, not a saved fabric", "a recording opens with 'ibtop --replay'");
  }
  if (auto plan = diff::read_cabling_plan(text, name)) return std::move(*plan);
  if (saved::looks_like_ibnetdiscover(text)) return saved::read_ibnetdiscover(text, name);
  diff::refuse_near_plan(text, name);
  if (text.find('\0') != std::string::npos) {
    throw InputError(name + " holds no topology: it is not plain text, but perhaps a workbook, compressed, or UTF-16",
                     "give " + expected + ", in UTF-8");
  }
  throw InputError(name + " holds no topology", "give " + expected + ", as plain text in UTF-8");
}

Fabric read_fabric_text(std::string text, const std::string& name) {
  auto content = read_by_content(std::move(text), name, "the output of 'ibwalk --json' or of ibnetdiscover");
  if (auto* fabric = std::get_if<Fabric>(&content)) return std::move(*fabric);
  throw InputError(name + " is a cable list, not a saved fabric",
                   "check a fabric against it with 'ibwalk diff PLAN [FABRIC]'");
}

}  // namespace

Fabric read_saved_fabric(const std::string& path) {
  return read_fabric_text(read_text_file(path, kLargestSavedFabric), input_name(path));
}

checks::DoctorCase read_saved_case(const std::string& path) {
  std::string text = read_text_file(path, kLargestSavedFabric);
  if (starts_as_json_object(text)) return checks::read_case(json::Document(std::move(text), input_name(path)));
  return {read_fabric_text(std::move(text), input_name(path))};
}

std::variant<Fabric, diff::CablingPlan> read_fabric_or_plan(const std::string& path) {
  return read_by_content(
      read_text_file(path, kLargestSavedFabric), input_name(path),
      "the output of 'ibwalk --json' or of ibnetdiscover, or a cabling plan in CSV with the headings "
      "from_name, from_port, to_name and to_port");
}

}  // namespace fabric_inspect::source
