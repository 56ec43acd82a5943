#include "diff/plan/plan_json.hpp"

#include "base/text.hpp"

namespace fabric_inspect::diff {

namespace {

PlannedEnd read_planned_end(const json::Value& value) {
  return {value["name"].as<std::string>(), value.maybe<PortNumber>("port"), value["label"].as<std::string>()};
}

}  // namespace

void write_plan(json::Writer& json, const CablingPlan& plan) {
  json.member("name", printable(plan.name));
  json.values("headings", plan.headings);
  json.objects("cables", plan.cables, [&](const PlannedCable& cable) {
    json.member("line", cable.line);
    for (const std::size_t side : {0U, 1U}) {
      json.object(side == 0 ? "from" : "to", [&] {
        json.member("name", cable.ends[side].name);
        json.member("port", cable.ends[side].port);
        json.member("label", cable.ends[side].label);
      });
    }
    if (cable.rate) {
      json.member("rate", cable.rate->text);
      json.member("bytes_per_second", cable.rate->least_bytes_per_second);
    }
    json.objects("columns", cable.notes, [&](const PlanNote& note) {
      json.member("heading", note.heading);
      json.member("value", note.text);
    });
  });
}

CablingPlan read_plan(const json::Value& object) {
  CablingPlan plan{.name = object["name"].as<std::string>()};
  for (const json::Value& heading : object.items_of("headings")) plan.headings.push_back(heading.as<std::string>());
  for (const json::Value& value : object.items_of("cables")) {
    PlannedCable& cable =
        plan.cables.emplace_back(PlannedCable{.ends = {read_planned_end(value["from"]), read_planned_end(value["to"])},
                                              .line = value["line"].as<std::size_t>()});
    if (const auto rate = value.maybe<std::string>("rate"))
      cable.rate = PlannedRate{*rate, value["bytes_per_second"].as<double>()};
    for (const json::Value& note : value.items_of("columns")) {
      cable.notes.push_back({note["heading"].as<std::size_t>(), note["value"].as<std::string>()});
      if (cable.notes.back().heading >= plan.headings.size()) note["heading"].reject("is past the last heading");
    }
  }
  return plan;
}

}  // namespace fabric_inspect::diff
