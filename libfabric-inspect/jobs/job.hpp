#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace fabric_inspect::jobs {

/// A job of the batch scheduler.
struct Job {
  std::string id;
  std::string user;
  std::string name;
  std::vector<std::string> hosts;
  std::optional<WallTime> started;
  std::optional<WallTime> ended;
  bool is_completing = false;  // then squeue names only the hosts that have yet to finish
  friend bool operator==(const Job&, const Job&) = default;
};

/// Such as 4100, 4100_7 in an array, or 4100+1 in a heterogeneous job.
bool is_job_id(std::string_view text);

/// Whether `part` is that job, or a task of that array, or a component of that heterogeneous job.
bool is_part_of(std::string_view part, std::string_view id);

/// One job with the hosts of all, from the first start to the last end. There must be a part.
Job join_parts(std::string id, std::span<const Job> parts);

}  // namespace fabric_inspect::jobs
