#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "base/text.hpp"
#include "common/colour.hpp"
#include "ibwalk/diff.hpp"

namespace fabric_inspect::cli {
namespace {

std::string change_title(ChangeKind kind) {
  std::string title(word(kind));
  std::ranges::replace(title, '_', ' ');
  return title;
}

Tone change_tone(ChangeKind kind) {
  return kind <= ChangeKind::errors_risen ? Tone::bad : kind == ChangeKind::not_seen ? Tone::warning : Tone::plain;
}

/// "line 7: Rack A3, Label C-0017".
std::string describe_plan_row(const CablingPlan& plan, const PlannedCable& cable) {
  std::vector<std::string> notes;
  notes.reserve(cable.notes.size());
  for (const PlanNote& note : cable.notes) notes.push_back(plan.headings[note.heading] + " " + note.text);
  return fmt::format("line {}{}{}", cable.line, notes.empty() ? "" : ": ", join(notes));
}

}  // namespace

void print_comparison(std::ostream& out, const Comparison& comparison) {
  std::size_t width = 0;
  for (const Change& change : comparison.changes) width = std::max(width, word(change.kind).size());
  for (const Change& change : comparison.changes) {
    out << paint(fmt::format("{:{}}", change_title(change.kind), width), change_tone(change.kind)) << "  "
        << change.summary;
    for (const std::size_t row : change.planned) {
      const CablingPlan& plan = *comparison.plan;
      const std::string text = describe_plan_row(plan, plan.cables[row]);
      const bool has_notes = !plan.headings.empty();
      out << (has_notes ? "\n" + std::string(width + 4, ' ') : " ")
          << paint(has_notes ? text : "(" + text + ")", Tone::dim);
    }
    out << '\n';
  }
}

}  // namespace fabric_inspect::cli
