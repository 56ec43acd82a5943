#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "base/text.hpp"
#include "common/colour.hpp"
#include "ibwalk/diff.hpp"

namespace fabric_inspect::cli {
namespace {

std::string change_title(diff::ChangeKind kind) {
  std::string title(word(kind));
  std::ranges::replace(title, '_', ' ');
  return title;
}

Tone change_tone(diff::ChangeKind kind) {
  return kind <= diff::ChangeKind::errors_risen ? Tone::bad
         : kind == diff::ChangeKind::not_seen   ? Tone::warning
                                                : Tone::plain;
}

/// "line 7: Rack A3, Label C-0017".
std::string describe_plan_row(const diff::CablingPlan& plan, const diff::PlannedCable& cable) {
  std::vector<std::string> notes;
  notes.reserve(cable.notes.size());
  for (const diff::PlanNote& note : cable.notes) notes.push_back(plan.headings[note.heading] + " " + note.text);
  return fmt::format("line {}{}{}", cable.line, notes.empty() ? "" : ": ", join(notes));
}

}  // namespace

void print_comparison(std::ostream& out, const diff::Comparison& comparison) {
  std::size_t width = 0;
  for (const diff::Change& change : comparison.changes) width = std::max(width, word(change.kind).size());
  for (const diff::Change& change : comparison.changes) {
    out << paint(fmt::format("{:{}}", change_title(change.kind), width), change_tone(change.kind)) << "  "
        << change.summary;
    for (const std::size_t row : change.planned) {
      const diff::CablingPlan& plan = *comparison.plan;
      const std::string text = describe_plan_row(plan, plan.cables[row]);
      const bool has_notes = !plan.headings.empty();
      out << (has_notes ? "\n" + std::string(width + 4, ' ') : " ")
          << paint(has_notes ? text : "(" + text + ")", Tone::dim);
    }
    out << '\n';
  }
}

}  // namespace fabric_inspect::cli
