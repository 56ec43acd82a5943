#include "jobs/job.hpp"

#include <algorithm>
#include <unordered_set>

namespace fabric_inspect::jobs {

bool is_job_id(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789_+") == std::string_view::npos;
}

bool is_part_of(std::string_view part, std::string_view id) {
  return part == id || part.substr(0, part.find_first_of("_+")) == id;
}

Job join_parts(std::string id, std::span<const Job> parts) {
  const Job& first = parts.front();
  Job job{std::move(id), first.user, first.name, {}, first.started, first.ended};
  std::unordered_set<std::string_view> seen;
  for (const Job& part : parts) {
    for (const std::string& host : part.hosts) {
      if (seen.insert(host).second) job.hosts.push_back(host);
    }
    job.started = std::min(job.started, part.started);  // unknown where either is
    job.ended = job.ended && part.ended ? std::max(job.ended, part.ended) : std::nullopt;
  }
  return job;
}

}  // namespace fabric_inspect::jobs
