#include "saved/ibdiagnet/run_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/lines.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"

namespace fabric_inspect::saved {

RunHeader read_run_header(std::string_view head) {
  RunHeader run;
  for_each_line(head.substr(0, 8192), [&](std::string_view line, std::size_t) {
    Scanner in(line);
    in.take("\"");
    if (!in.take("#")) return;
    if (in.take("this database file") && contains_ignoring_case(line, "IBDIAG")) run.is_of_ibdiagnet = true;
    if (!in.take("running")) return;
    if (in.take("timestamp") && in.take(":")) run.time = parse_run_time(in.rest());
    if (in.take("command") && in.take(":")) run.arguments = in.rest();
  });
  return run;
}

std::optional<WallTime> parse_run_time(std::string_view text) {
  const std::vector<std::string_view> pieces = split(text, " \t\",;");
  if (pieces.size() < 3) return std::nullopt;
  // The zone's name is ambiguous, so the offset after it counts.
  return parse_rfc3339(fmt::format("{}T{}{}", pieces[0], pieces[1], pieces.back() == "UTC" ? "Z" : pieces.back()));
}

bool is_same_run(WallTime a, WallTime b) { return std::chrono::abs(a - b) <= std::chrono::seconds(1); }

std::string describe_other_run(std::optional<WallTime> time, std::optional<WallTime> own) {
  if (!time) return "without a date, and perhaps of another run";
  if (!own) return fmt::format("of {}, and perhaps of another run", to_rfc3339(*time));
  return fmt::format("of another run, at {}, {} {}", to_rfc3339(*time),
                     describe_duration(std::chrono::abs(*own - *time)), time < own ? "earlier" : "later");
}

std::optional<std::string_view> option_of_run(const RunHeader& run, std::string_view option) {
  const std::vector<std::string_view> pieces = split(run.arguments, " \t=\",");
  const auto found = std::ranges::find_if(
      pieces, [&](std::string_view piece) { return piece == option || piece == option.substr(1); });
  if (found == pieces.end()) return std::nullopt;
  return found + 1 == pieces.end() ? "" : found[1];
}

}  // namespace fabric_inspect::saved
