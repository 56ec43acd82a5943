// The versions that a site means its boards to run.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::firmware {

struct Expectation {
  std::string psid;
  FirmwareVersion version;

  /// In any letter case, since the PSID was typed.
  bool covers(std::string_view other_psid) const;
};

/// Adds those of "PSID=VERSION,PSID=VERSION". Throws InputError, also where a PSID would have two versions.
void add_expectations(std::string_view text, std::vector<Expectation>& expectations);

/// The devices of one PSID, by what they run.
struct ExpectationResult {
  Expectation expected;
  std::vector<NodeIndex> as_expected, older, newer;

  bool is_met() const { return older.empty() && newer.empty(); }
  bool has_devices() const { return !is_met() || !as_expected.empty(); }
};

/// One for each expectation, in order. Nodes whose firmware is unknown are in none.
std::vector<ExpectationResult> check_expectations(std::span<const Node> nodes, std::span<const NodeIndex> chosen,
                                                  std::span<const Expectation> expectations);

}  // namespace fabric_inspect::firmware
