#pragma once

#include <string>
#include <vector>

namespace fabric_inspect::jobs {

/// A running job of the batch scheduler.
struct Job {
  std::string id;
  std::string user;
  std::string name;
  std::vector<std::string> hosts;
  friend bool operator==(const Job&, const Job&) = default;
};

}  // namespace fabric_inspect::jobs
