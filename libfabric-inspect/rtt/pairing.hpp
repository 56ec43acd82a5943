// Who measures with whom, and when. Pure functions.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "rtt/job.hpp"

namespace fabric_inspect::rtt {

/// Up to so many ranks, all pairs are measured.
inline constexpr unsigned kSmallJob = 16;
inline constexpr unsigned kRoundsOfLargeJob = 8;

/// Each active port is on one rail. Ports go by name; those that a host names differently fill its gaps in order.
std::vector<Rail> find_rails(const std::vector<Member>& members);

/// Rounds of disjoint pairs, in which no two ranks meet twice. With enough rounds, all meet.
std::vector<std::vector<std::pair<unsigned, unsigned>>> tournament(std::vector<unsigned> ranks,
                                                                   std::optional<unsigned> most_rounds);

/// Pairs that run at the same time. No rank is in two.
using Step = std::vector<Pair>;

/// Rail by rail; with `cross_rail`, also between any two rails of one link layer.
std::vector<Step> schedule(const std::vector<Rail>& rails, bool cross_rail, std::optional<unsigned> most_rounds);

/// Some pairs again. They are dealt out over `spread` steps, and move on to the first where both their ranks are free.
std::vector<Step> schedule(const std::vector<Pair>& pairs, std::size_t spread = 1);

}  // namespace fabric_inspect::rtt
