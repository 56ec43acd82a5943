#pragma once

#include <string>
#include <vector>

#include "rtt/job.hpp"

namespace fabric_inspect::test {

/// A rank whose adapters are all active, on InfiniBand.
inline rtt::Member member_with(const std::vector<std::string>& adapters) {
  rtt::Member member{.presence = rtt::Presence::present, .host = "node"};
  for (const std::string& adapter : adapters) member.ports.push_back({{adapter, 1}, host::LinkLayer::infiniband, true});
  return member;
}

}  // namespace fabric_inspect::test
