#include <fmt/format.h>

#include <algorithm>

#include "checks/fabric/physical/physical_checks.hpp"

namespace fabric_inspect::checks {

std::optional<Skipped> unless_any_is_read(const CheckContext& context, std::span<const Gauge> gauges) {
  const ReadingKind kind = info(gauges.front()).reading;
  bool was_asked = false, is_lacking = false;
  const auto has_any = [&](PortRef place) {
    const Reading<Gauges>& reading = context.now.gauges(place)[kind];
    was_asked |= reading.was_asked();
    is_lacking |= is_lack(reading.missing());
    const auto has = [&](Gauge gauge) {
      return reading->number(gauge) || !std::ranges::all_of(reading->texts(gauge), &std::string_view::empty);
    };
    return reading && std::ranges::any_of(gauges, has);
  };
  const bool may_have_any =
      context.held.has(kind) || (context.census.was_asked(kind) && !holds_only_cabling(context.fabric.source));
  for (NodeIndex node = 0; may_have_any && node < context.fabric.nodes.size(); ++node) {
    if (info(kind).of == ReadingInfo::Of::node) {
      if (has_any({node, 0})) return std::nullopt;
    } else if (std::ranges::any_of(context.fabric.nodes[node].ports, [&](const Port& port) {
                 return has_any({node, port.number});
               })) {
      return std::nullopt;
    }
  }
  if (is_lacking) return Skipped{SkipCause::not_read, "no device gave what they need"};
  if (was_asked) return Skipped{SkipCause::not_read, "no device supports or reports what they need"};
  return context.skipped(SkipCause::not_read, fmt::format("they need a fabric that is read with {}", kPhysicalOption));
}

}  // namespace fabric_inspect::checks
