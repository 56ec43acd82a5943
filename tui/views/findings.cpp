// What ibdoctor finds in the same readings.
#include <fmt/format.h>

#include <algorithm>

#include "base/local_time.hpp"
#include "base/text.hpp"
#include "tui/views/views.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {

namespace {

/// A finding, or under one of several faults, each of those.
struct FindingRow {
  const checks::Finding* finding;
  const checks::Fault* fault;
  bool is_part;

  const std::string& summary() const { return is_part ? fault->summary : finding->summary; }
};

std::vector<FindingRow> list_findings(const Scene& scene) {
  std::vector<FindingRow> rows;
  if (!scene.judgement) return rows;
  for (const checks::Finding& finding : scene.judgement->diagnosis.findings) {
    rows.push_back({&finding, &finding.faults.front(), false});
    if (finding.faults.size() == 1 || finding.severity == checks::Severity::note) continue;
    for (const checks::Fault& fault : finding.faults) rows.push_back({&finding, &fault, true});
  }
  return rows;
}

Subject place_of(const Scene& scene, const FindingRow& row) {
  const checks::Place& place = row.fault->place;
  const std::uint64_t detail = 2 * static_cast<std::uint64_t>(row.fault->check) + (row.is_part ? 1 : 0);
  const PortKey key{place.node.value_or(NodeId{}), place.port.value_or(0)};
  if (const auto slot = scene.topology().find(key)) return link_subject(scene, *slot, detail);
  if (!place.host.empty()) return {.kind = Subject::Kind::host, .name = place.host, .detail = detail};
  if (place.node && !place.brief.empty()) return {.kind = Subject::Kind::switch_, .port = {key.node}, .detail = detail};
  if (place.node) return {.kind = Subject::Kind::host, .name = to_string(key.node), .detail = detail};
  return {.name = row.summary(), .detail = detail};
}

Line draw_severity(const FindingRow& row) {
  if (row.is_part) return {};
  const checks::Severity severity = row.finding->severity;
  return {word(severity), severity == checks::Severity::error     ? Tone::bad
                          : severity == checks::Severity::warning ? Tone::warning
                                                                  : Tone::dim};
}

std::vector<std::string> remarks_on(const Scene& scene) {
  std::vector<std::string> remarks;
  if (!scene.judgement) return remarks;
  const checks::Diagnosis& diagnosis = scene.judgement->diagnosis;
  if (!scene.is_judged())
    remarks.push_back(
        fmt::format("As of {}: the checks take longer than a frame.", time_of_day(scene.judgement->time)));
  for (const std::string& unseen : diagnosis.unseen) remarks.push_back("Not seen: " + unseen);
  std::ranges::move(checks::describe_ignore_file(diagnosis), std::back_inserter(remarks));
  std::vector<std::string> skipped;
  skipped.reserve(diagnosis.skipped.size());
  for (const checks::Skipped& each : diagnosis.skipped) skipped.emplace_back(word(each.check));
  if (!skipped.empty()) remarks.push_back("Skipped: " + join(skipped));
  if (const auto& others = scene.topology().other_fabrics) remarks.push_back("Note: " + *others);
  return remarks;
}

}  // namespace

Sheet findings_sheet(const ViewContext& context) {
  const Scene& scene = context.scene;
  const auto rows = share(list_findings(scene));
  const auto at = [rows](Row row) -> const FindingRow& { return (*rows)[row]; };

  Sheet sheet{.size = static_cast<Row>(rows->size()), .usual_order = {"worst"}};
  sheet.columns = {text_column("SEVERITY", essential, 8, 8, [=](Row row) { return draw_severity(at(row)); }),
                   text_column(
                       "CHECK", nice, 21, 21, [=](Row row) { return Line(word(at(row).fault->check), Tone::dim); },
                       [=](Row row) { return -static_cast<double>(at(row).fault->check); }),
                   text_column("FINDING", essential, 68, 240,
                               [=](Row row) { return Line(at(row).is_part ? "- " : "").add(at(row).summary()); })};
  if (context.is_batch) {
    sheet.columns.push_back(
        text_column("EVIDENCE", luxury, 0, 0, [=](Row row) { return Line(at(row).fault->evidence); }));
    sheet.columns.push_back(text_column("REMEDY", luxury, 0, 0, [=](Row row) { return Line(at(row).fault->remedy); }));
  }
  sheet.subject = [&scene, at](Row row) { return place_of(scene, at(row)); };
  sheet.describe = [=](Row row, Filter& filter) {
    for (const std::string_view text : {word(at(row).finding->severity), word(at(row).fault->check)}) filter.add(text);
    filter.add(at(row).summary());
  };
  sheet.explain = [=](Row row) {
    return fmt::format("Do: {}. Evidence: {}.", at(row).fault->remedy, at(row).fault->evidence);
  };
  sheet.explanation_lines = 4;
  sheet.remarks = remarks_on(scene);
  sheet.when_empty = !scene.judgement ? "The checks are still running."
                     : scene.judgement->diagnosis.unseen.empty()
                         ? "The checks find nothing."
                         : "The checks find nothing, but not all could be seen.";
  return sheet;
}

}  // namespace fabric_inspect::tui
