#include "checks/diagnosis_json.hpp"

#include <ostream>
#include <sstream>

#include "base/text.hpp"
#include "checks/host/host_checks.hpp"
#include "checks/host/line_pieces.hpp"
#include "json/writer.hpp"

namespace fabric_inspect::checks {
namespace {

void write_text_or_null(json::Writer& json, std::string_view name, const std::string& text) {
  text.empty() ? json.member(name, std::nullopt) : json.member(name, text);
}

void write_place(json::Writer& json, const Place& place) {
  place.node ? json.identity(*place.node) : json.member("guid", std::nullopt);
  json.member("port", place.port);
  write_text_or_null(json, "label", place.label);
  if (!place.serial.empty()) json.member("serial", place.serial);
  write_text_or_null(json, "name", place.name);
}

void write_fault_place(json::Writer& json, const Fault& fault) {
  write_place(json, fault.place);
  if (!fault.peer) return json.member("peer", std::nullopt);
  json.object("peer", [&] { write_place(json, *fault.peer); });
}

void write_finding(json::Writer& json, const Finding& finding) {
  const Fault& first = finding.faults.front();
  json.member("check", finding.check);
  json.member("severity", finding.severity);
  write_fault_place(json, first);
  json.member("summary", finding.summary);
  json.member("evidence", first.evidence);
  json.member("remedy", first.remedy);
  json.values("hosts", finding.hosts());
  if (!finding.jobs.empty()) json.values("jobs", finding.jobs);
  json.objects("faults", finding.faults, [&](const Fault& fault) {
    write_fault_place(json, fault);
    json.member("summary", fault.summary);
    json.member("evidence", fault.evidence);
    json.values("also", fault.also);
    if (!fault.plan.rack.empty() || !fault.plan.text.empty()) {
      json.object("plan", [&] {
        write_text_or_null(json, "rack", fault.plan.rack);
        write_text_or_null(json, "label", fault.plan.label);
        write_text_or_null(json, "row", fault.plan.text);
      });
    }
    if (!fault.history) return;
    json.member("id", fault.history->id);
    json.member("status", fault.history->is_new ? "new" : "ongoing");
    json.member("worse", fault.history->is_worse);
    json.member("first_seen", fault.history->first_seen);
  });
}

void write_diagnosis_members(json::Writer& json, const Diagnosis& diagnosis) {
  json.member("verdict", diagnosis.verdict);
  json.member("complete", diagnosis.unseen.empty());
  json.member("accepted", diagnosis.accepted);
  json.values("unused_ignore_lines", diagnosis.unused_ignore_lines);
  json.values("unseen", diagnosis.unseen);
  json.objects("skipped", diagnosis.skipped, [&](const Skipped& skipped) {
    json.member("check", skipped.check);
    json.member("cause", skipped.cause);
    json.member("detail", skipped.detail);
  });
  json.objects("findings", diagnosis.findings, [&](const Finding& finding) { write_finding(json, finding); });
  if (!diagnosis.fixed) return;
  json.objects("fixed", *diagnosis.fixed, [&](const FixedFault& fault) {
    json.member("id", fault.id);
    json.member("check", fault.check);
    json.member("summary", fault.summary);
    json.member("first_seen", fault.first_seen);
  });
  json.member("unconfirmed", diagnosis.unconfirmed.size());
}

void write_local_adapter(json::Writer& json, const host::AdapterFacts& adapter) {
  json.member("name", adapter.name);
  json.member("guid", adapter.guid);
  json.member("psid", adapter.board_id);
  write_text_or_null(json, "firmware", adapter.firmware_version.value_or(""));
  json.member("pcie", adapter.pcie ? std::optional(to_string(*adapter.pcie)) : std::nullopt);
  json.objects("ports", adapter.ports, [&](const host::LocalPort& port) {
    json.member("number", port.number);
    json.member("link_layer", port.link_layer);
    json.member("role", port.role);
    json.member("state", port.link.state);
    json.member("width", port.link.width);
    json.member("speed", port.link.speed);
    json.member("lid", port.address.lid);
    json.member("sm_lid", port.address.sm_lid);
  });
}

}  // namespace

void write_diagnosis(std::ostream& out, const Diagnosis& diagnosis, std::optional<Provenance> source,
                     const std::function<void(json::Writer&)>& more) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/doctor/1");
    json.member("source", source);
    json.member("watched_seconds", diagnosis.watched ? std::optional(to_seconds(*diagnosis.watched)) : std::nullopt);
    write_diagnosis_members(json, diagnosis);
    if (more) more(json);
  });
}

void write_host_report(std::ostream& out, const host::HostFacts& facts, const host::Software& software,
                       const Diagnosis& diagnosis) {
  std::ostringstream line;
  json::Writer json(line, json::Writer::Layout::one_line);
  json.object([&] {
    json.member("schema", "fabric-inspect/doctor-host/1");
    json.member("host", facts.name);
    write_diagnosis_members(json, diagnosis);
    json.object("versions", [&] {
      for (const host::SoftwarePart& part : host::kSoftwareParts) json.member(part.key, software.*part.version);
    });
    json.member("locked_memory", host::describe_locked_memory(facts.locked_memory.soft));
    json.objects("adapters", facts.adapters,
                 [&](const host::AdapterFacts& adapter) { write_local_adapter(json, adapter); });
  });
  out << with_piece_sums(trim(line.view())) << '\n';
}

}  // namespace fabric_inspect::checks
