#include "checks/fabric/expected_rates.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace fabric_inspect::checks {

void HostRates::add(std::string hosts, LinkRate rate) {
  if (hosts.find_first_of("*?") != std::string::npos) {
    patterns_.push_back(groups_.size());
  } else {
    for (const std::string& host : jobs::expand_host_list(hosts)) listed_.add(host, groups_.size());
  }
  groups_.push_back({std::move(hosts), rate});
}

std::optional<LinkRate> HostRates::of(std::string_view host) const {
  if (groups_.empty()) return std::nullopt;
  std::vector<std::size_t> matches = listed_.find(host);
  for (const std::size_t group : patterns_) {
    if (::fnmatch(groups_[group].hosts.c_str(), std::string(host).c_str(), FNM_CASEFOLD) == 0) matches.push_back(group);
  }
  return matches.empty() ? std::nullopt : std::optional(groups_[std::ranges::max(matches)].rate);
}

}  // namespace fabric_inspect::checks
