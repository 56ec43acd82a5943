#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "common/colour.hpp"
#include "ibwalk/diff.hpp"

namespace fabric_inspect::cli {
namespace {

Tone change_tone(diff::ChangeKind kind) {
  return kind <= diff::ChangeKind::errors_risen ? Tone::bad
         : kind == diff::ChangeKind::not_seen   ? Tone::warning
                                                : Tone::plain;
}

}  // namespace

void print_comparison(std::ostream& out, const diff::Comparison& comparison) {
  std::size_t width = 0;
  for (const diff::Change& change : comparison.changes) width = std::max(width, word(change.kind).size());
  for (const diff::Change& change : comparison.changes) {
    out << paint(fmt::format("{:{}}", diff::title_of(change.kind), width), change_tone(change.kind)) << "  "
        << change.summary;
    for (const std::size_t row : change.planned) {
      const diff::CablingPlan& plan = *comparison.plan;
      const std::string text = plan.entry(row).text;
      const bool has_notes = !plan.headings.empty();
      out << (has_notes ? "\n" + std::string(width + 4, ' ') : " ")
          << paint(has_notes ? text : "(" + text + ")", Tone::dim);
    }
    out << '\n';
  }
}

}  // namespace fabric_inspect::cli
