#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/host_list.hpp"
#include "model/link_rate.hpp"

namespace fabric_inspect::checks {

/// Older cables hold a link a generation or two back, but nobody builds one so much slower than its ends.
constexpr bool is_far_below(Speed speed, Speed due) {
  return speed <= Speed::qdr && static_cast<int>(due) - static_cast<int>(speed) >= 4;
}

/// The rates that a site makes binding for groups of its hosts, such as storage that is slower by design.
class HostRates {
 public:
  struct Group {
    std::string hosts;  // a host list, or a shell's pattern
    LinkRate rate;
  };

  /// Throws InputError for a faulty list.
  void add(std::string hosts, LinkRate rate);
  /// That of the last group that has the host.
  std::optional<LinkRate> of(std::string_view host) const;

  const std::vector<Group>& groups() const { return groups_; }

 private:
  std::vector<Group> groups_;
  jobs::HostIndex listed_;  // to the group
  std::vector<std::size_t> patterns_;
};

}  // namespace fabric_inspect::checks
