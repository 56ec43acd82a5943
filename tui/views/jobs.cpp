#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "tui/views/views.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {
namespace {

struct JobRow {
  std::size_t number;
  const jobs::Job* job;
  const JobPlaces* places;
  bool shares_hosts;
};

std::vector<JobRow> jobs_in_sight(const Scene& scene) {
  std::vector<JobRow> rows;
  const JobMap& map = *scene.job_map;
  for (std::size_t job = 0; job < map.jobs.size(); ++job) {
    const std::vector<std::uint32_t>& hosts = map.jobs[job].hosts;
    if (hosts.empty()) continue;
    rows.push_back({job, &scene.frame.sweep->jobs->jobs[job], &map.jobs[job],
                    std::ranges::any_of(hosts, [&](std::uint32_t host) { return map.jobs_of_host[host].size() > 1; })});
  }
  std::ranges::stable_sort(rows, natural_less, [](const JobRow& row) -> std::string_view { return row.job->id; });
  return rows;
}

std::string why_no_jobs(const monitor::JobList* list) {
  if (list == nullptr) return "Jobs are not watched here.";
  if (list->problem) return "No jobs to show: " + *list->problem + ".";
  if (list->jobs.empty()) return "Slurm has no running jobs.";
  return fmt::format("Slurm has {}, on no host that is in sight by its name.",
                     counted(list->jobs.size(), "running job"));
}

std::string explain_job(const JobRow& row) {
  std::string text = row.places->host_list;
  if (row.shares_hosts) text = "Shares hosts with other jobs, whose traffic counts here too. " + text;
  if (row.places->hosts.size() < row.job->hosts.size()) {
    text =
        fmt::format("Only {} of its {} hosts are in sight. {}", row.places->hosts.size(), row.job->hosts.size(), text);
  }
  return text;
}

}  // namespace

Sheet jobs_sheet(const ViewContext& context) {
  const auto rows = share(jobs_in_sight(context.scene));
  std::vector<Usage> all;
  std::size_t widest_id = 0;
  for (const JobRow& row : *rows) {
    all.push_back(usage_of_job(context.scene, row.number));
    widest_id = std::max(widest_id, row.job->id.size());
  }
  const auto usages = share(std::move(all));
  const auto job = [rows](Row row) -> const jobs::Job& { return *(*rows)[row].job; };

  Sheet sheet{.size = static_cast<Row>(rows->size())};
  sheet.usual_order = {"busiest", [usages](Row row) { return (*usages)[row].bytes_per_second(); }};
  sheet.columns = {
      name_column("JOB", static_cast<int>(widest_id), [=](Row row) { return job(row).id; }),
      text_column("USER", essential, 8, 12, [=](Row row) { return Line(job(row).user); }),
      text_column("NAME", important, 10, 24, [=](Row row) { return Line(job(row).name); }),
      number_column(
          "HOSTS", useful, 6, [=](Row row) { return Line(with_commas(job(row).hosts.size())); },
          [=](Row row) { return static_cast<double>(job(row).hosts.size()); }),
      text_column("HOST LIST", luxury, 14, 24, [rows](Row row) { return Line((*rows)[row].places->host_list); })};
  add_usage_columns(
      sheet, context, [usages](Row row) { return (*usages)[row]; },
      [rows](Row row) { return std::span((*rows)[row].places->slots); }, true);
  sheet.subject = [=](Row row) { return Subject{.kind = Subject::Kind::job, .name = job(row).id}; };
  sheet.describe = [=](Row row, Filter& filter) {
    for (const std::string& text : {job(row).id, job(row).user, job(row).name}) filter.add(text);
    for (const std::string& host : job(row).hosts) filter.add(host);
    describe_state(filter, (*usages)[row]);
  };
  sheet.explain = [rows](Row row) { return explain_job((*rows)[row]); };
  sheet.when_empty = why_no_jobs(context.scene.frame.sweep->jobs.get());
  return sheet;
}

}  // namespace fabric_inspect::tui
