#include "diff/changes_json.hpp"

#include <algorithm>

#include "json/writer.hpp"

namespace fabric_inspect::diff {
namespace {

void write_spot_members(json::Writer& json, const Spot& spot) {
  spot.id ? json.identity(*spot.id) : json.member("guid", std::nullopt);
  json.member("port", spot.port);
  json.member("label", spot.label.empty() ? std::nullopt : std::optional(spot.label));
  json.member("name", spot.name);
}

struct ChangedValueWriter {
  json::Writer& json;

  void operator()(std::monostate) const { json.value(std::nullopt); }
  void operator()(const std::string& text) const { json.value(text); }
  void operator()(Lid lid) const { json.value(lid); }
  void operator()(const Spot& spot) const {
    json.object([&] { write_spot_members(json, spot); });
  }
  void operator()(const ErrorCounts& counts) const {
    json.object([&] {
      for (const auto& [counter, count] : counts) json.member(info(counter).key, count);
    });
  }
};

void write_plan_row(json::Writer& json, const CablingPlan& plan, const PlannedCable& cable) {
  json.member("line", cable.line);
  json.objects("columns", cable.notes, [&](const PlanNote& note) {
    json.member("heading", plan.headings[note.heading]);
    json.member("value", note.text);
  });
}

}  // namespace

std::size_t Comparison::count_not_seen() const {
  return std::ranges::count(changes, ChangeKind::not_seen, &Change::kind);
}

void write_comparison(std::ostream& out, const Comparison& comparison) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/diff/1");
    json.member("simulated", comparison.is_simulated);
    json.member("complete", comparison.is_complete());
    json.values("caveats", comparison.caveats);
    json.objects("changes", comparison.changes, [&](const Change& change) {
      json.member("kind", change.kind);
      write_spot_members(json, change.subject);
      json.key("before");
      std::visit(ChangedValueWriter{json}, change.before);
      json.key("after");
      std::visit(ChangedValueWriter{json}, change.after);
      json.member("summary", change.summary);
      json.values("hosts", change.hosts);
      json.objects("related", change.related, [&](const Spot& spot) { write_spot_members(json, spot); });
      if (!comparison.plan) return;
      json.objects("plan", change.planned,
                   [&](std::size_t row) { write_plan_row(json, *comparison.plan, comparison.plan->cables[row]); });
    });
  });
}

}  // namespace fabric_inspect::diff
