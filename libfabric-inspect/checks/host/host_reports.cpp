#include "checks/host/host_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "checks/host/line_pieces.hpp"
#include "jobs/host_list.hpp"
#include "json/reader.hpp"

namespace fabric_inspect::checks {
namespace {

host::LocalAdapter read_reported_adapter(const json::Value& value) {
  host::LocalAdapter adapter{.name = value["name"].as<std::string>(),
                             .firmware_version = value.maybe<std::string>("firmware"),
                             .board_id = value.maybe<std::string>("psid")};
  for (const json::Value& port : value.items_of("ports")) {
    adapter.ports.push_back({.number = port["number"].as<PortNumber>(),
                             .link_layer = port["link_layer"].as<host::LinkLayer>(),
                             .link = {.state = port.maybe<PortState>("state"),
                                      .width = port.maybe<Width>("width"),
                                      .speed = port.maybe<Speed>("speed")}});
    host::LocalPort& added = adapter.ports.back();
    const auto by_link_layer =
        added.link_layer == host::LinkLayer::infiniband ? host::PortRole::fabric : host::PortRole::other;
    added.role = from_word<host::PortRole>(port.maybe<std::string>("role").value_or("")).value_or(by_link_layer);
  }
  return adapter;
}

Fault read_reported_finding(const json::Value& value) {
  // A later release may have checks that this one lacks.
  const Check check = from_word<Check>(value["check"].as<std::string>()).value_or(Check::other);
  const auto guid = value.maybe<Guid>("guid");
  return {.severity = value["severity"].as<Severity>(),
          .summary = value["summary"].as<std::string>(),
          .evidence = value.maybe<std::string>("evidence").value_or(""),
          .remedy = value["remedy"].as<std::string>(),
          .place = {.node = guid ? std::optional(NodeId{*guid}) : std::nullopt,
                    .port = value.maybe<PortNumber>("port"),
                    .name = value.maybe<std::string>("name").value_or("")},
          .check = check};
}

HostReport read_host_report(std::string_view text, const std::string& name) {
  const json::Document document{std::string(text), name};
  const json::Value root = document.root_of("doctor-host", 1);
  HostReport report{.host = root["host"].as<std::string>(), .locked_memory = root.maybe<std::string>("locked_memory")};
  for (const host::SoftwarePart& part : host::kSoftwareParts)
    report.software.*part.version = root["versions"].maybe<std::string>(part.key);
  for (const json::Value& adapter : root["adapters"].items()) report.adapters.push_back(read_reported_adapter(adapter));
  for (const json::Value& finding : root["findings"].items()) report.faults.push_back(read_reported_finding(finding));
  for (const json::Value& line : root.items_of("unseen")) report.unseen.push_back(line.as<std::string>());
  return report;
}

}  // namespace

void read_host_reports(std::string_view text, const std::string& name, HostReports& into) {
  const std::size_t before = into.reports.size() + into.unreadable.size();
  std::string indented;  // as jq prints a document: its braces stand alone at the start of a line
  for_each_mended_line(text, [&](std::string_view line, std::size_t number) {
    const std::string place = fmt::format("{} line {}", name, number);
    if (!indented.empty() || line == "{") {
      indented.append(line).append("\n");
      if (line != "}") return;
    }
    const std::string document = std::exchange(indented, {});
    const std::size_t start = line.find('{');
    try {
      if (!document.empty() || start != std::string_view::npos) {
        into.reports.push_back(read_host_report(document.empty() ? line.substr(start) : document, place));
      } else if (line.find_first_not_of(" \t-") != std::string_view::npos) {
        into.unreadable.push_back(
            fmt::format("{} is no report: {}", place, fit_width(printable(trim(line.substr(0, 400))), 100)));
      }
    } catch (const InputError& error) {
      into.unreadable.emplace_back(error.what());
    }
    if (into.unreadable.size() > jobs::kMostHosts) {
      throw InputError(
          fmt::format("more than {} lines are no reports; {}", with_commas(jobs::kMostHosts), into.unreadable.front()));
    }
  });
  if (!indented.empty()) into.unreadable.push_back(name + " ends in the middle of a report");
  if (into.reports.size() + into.unreadable.size() == before) into.unreadable.push_back(name + " is empty");
}

}  // namespace fabric_inspect::checks
