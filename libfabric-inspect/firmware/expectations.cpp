#include "firmware/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect::firmware {
namespace {

[[noreturn]] void reject_expectation(std::string_view text) {
  throw InputError(fmt::format("'{}' is not PSID=VERSION", printable(text)), "write it as MT_0000000223=20.39.1002");
}

Expectation parse_expectation(std::string_view text) {
  const std::size_t sign = text.find('=');
  const std::string_view psid = trim(text.substr(0, sign));
  if (sign == std::string_view::npos || psid.empty()) reject_expectation(text);
  const std::string_view typed = trim(text.substr(sign + 1));
  const auto version = parse_firmware_version(typed);
  if (!version) throw InputError(fmt::format("'{}' is not a version such as 20.39.1002", printable(typed)));
  return {printable(psid), *version};
}

}  // namespace

bool Expectation::covers(std::string_view other_psid) const { return lower_case(psid) == lower_case(other_psid); }

void add_expectations(std::string_view text, std::vector<Expectation>& expectations) {
  const auto pieces = split(trim(text), ",");
  if (pieces.empty()) reject_expectation(text);
  for (const std::string_view piece : pieces) {
    Expectation added = parse_expectation(piece);
    const auto earlier =
        std::ranges::find_if(expectations, [&](const Expectation& each) { return each.covers(added.psid); });
    if (earlier == expectations.end()) {
      expectations.push_back(std::move(added));
    } else if (earlier->version != added.version) {
      throw InputError(fmt::format("{} cannot be at both {} and {}", earlier->psid, to_string(earlier->version),
                                   to_string(added.version)));
    }
  }
}

std::vector<ExpectationResult> check_expectations(std::span<const Node> nodes, std::span<const NodeIndex> chosen,
                                                  std::span<const Expectation> expectations) {
  std::vector<ExpectationResult> results;
  for (const Expectation& expected : expectations) {
    ExpectationResult& result = results.emplace_back(ExpectationResult{expected});
    for (const NodeIndex node : chosen) {
      const auto& firmware = nodes[node].firmware;
      if (!firmware || !expected.covers(firmware->psid)) continue;
      result.expected.psid = firmware->psid;
      if (firmware->version == expected.version) {
        result.as_expected.push_back(node);
      } else {
        (is_newer(firmware->version, expected.version) ? result.newer : result.older).push_back(node);
      }
    }
  }
  return results;
}

}  // namespace fabric_inspect::firmware
