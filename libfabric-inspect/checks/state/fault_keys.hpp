// What makes a fault the same as one of an earlier run, when its words and figures have changed.
#pragma once

#include <string>
#include <vector>

#include "checks/finding.hpp"

namespace fabric_inspect::checks {

/// Such a fault stays the same one when its link goes from errors to flapping, and then down.
bool is_of_cable(Check check, const Place& place);

/// At least one, in order. A cable has one for each end that is known.
std::vector<std::string> keys_of(const Fault& fault);

/// Twelve hexadecimal digits.
std::string id_of(const std::vector<std::string>& keys);

}  // namespace fabric_inspect::checks
