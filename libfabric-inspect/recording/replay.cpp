#include "recording/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "recording/sample_codec.hpp"
#include "source/saved_fabric.hpp"

namespace fabric_inspect::recording {

Replay::Replay(std::string path) : file_(std::move(path), RecordingFile::Access::read) {
  for (auto rows = file_.query("SELECT id, time_us, is_key, starts_run FROM sweeps ORDER BY id"); rows.next();) {
    const WallTime time(WallTime::duration(rows.number(1)));
    if (!is_possible_time(time)) file_.reject_as_damaged("a frame has an impossible time");
    if (rows.number(3) == 0 && !rows_.empty()) frames_.push_back(rows_.size());
    rows_.push_back({rows.number(0), time, rows.number(2) != 0});
  }
  if (frames_.empty()) throw InputError("the recording " + file_.path() + " holds no frame yet");
  if (!rows_.front().is_key) file_.reject_as_damaged("its start is missing");
}

std::size_t Replay::find(WallTime time) const {
  // The clock may have stepped, so the times need not be in order.
  const auto found = std::ranges::find_if(frames_, [&](std::size_t row) { return rows_[row].time >= time; });
  return std::min<std::size_t>(found - frames_.begin(), frames_.size() - 1);
}

std::vector<std::string> Replay::hosts_of_job(const std::string& id) const {
  for (auto rows = file_.query("SELECT DISTINCT jobs FROM sweeps WHERE jobs NOT NULL"); rows.next();) {
    const monitor::JobList list = decode_jobs(blob(rows.number(0)), file_.path());
    if (const auto job = std::ranges::find(list.jobs, id, &jobs::Job::id); job != list.jobs.end()) return job->hosts;
  }
  throw InputError("the recording " + file_.path() + " knows no job " + id, "--hosts takes its hosts");
}

void Replay::look_through(topology::Selector selector, saved::NameMap names) {
  if (selector.selects_all() && names.empty()) return;
  filter_.emplace(ReplayFilter{monitor::LastingSelection(std::move(selector)), std::move(names)});
  // A host may have been down when the recording began.
  auto rows = file_.query("SELECT DISTINCT topology FROM sweeps");
  for (bool has_more = rows.next(); has_more;) {
    Fabric fabric = decode_topology(blob(rows.number(0)), file_.path()).fabric;
    saved::apply_name_map(fabric, filter_->names);
    has_more = rows.next();
    try {
      filter_->selection.select(fabric);
      return;
    } catch (const InputError&) {
      if (!has_more) throw;
    }
  }
}

monitor::Frame Replay::frame(std::size_t index) {
  const std::shared_ptr<const monitor::Sweep> before = filtered(sweep_at(frames_[index] - 1));
  return monitor::make_frame(before, filtered(sweep_at(frames_[index])));
}

std::shared_ptr<const monitor::Sweep> Replay::filtered(std::shared_ptr<const monitor::Sweep> sweep) {
  if (!filter_) return sweep;
  const monitor::Topology& whole = *sweep->topology;
  if (filter_->whole != sweep->topology) {
    monitor::Topology part{whole.fabric};
    saved::apply_name_map(part.fabric, filter_->names);
    topology::Selection selection = filter_->selection.select(part.fabric);
    part.fabric.gaps = std::move(selection.gaps);
    std::ranges::set_intersection(selection.ports, whole.ports, std::back_inserter(part.ports));
    filter_->whole = sweep->topology;
    filter_->part = std::make_shared<monitor::Topology>(std::move(part));
  }
  auto narrowed = std::make_shared<monitor::Sweep>(*sweep);
  narrowed->topology = filter_->part;
  std::vector<monitor::Sample> samples;
  for (const PortRef port : filter_->part->ports) samples.push_back(sweep->samples[*whole.find(port)]);
  narrowed->samples = std::move(samples);
  return narrowed;
}

std::shared_ptr<const monitor::Sweep> Replay::sweep_at(std::size_t row) {
  const auto is_loaded = [&](std::size_t each) { return loaded_ && loaded_row_ == each; };
  std::size_t start = row;
  while (!is_loaded(start) && !rows_[start].is_key) --start;
  for (std::size_t each = is_loaded(start) ? start + 1 : start; each <= row; ++each) load(each);
  return loaded_;
}

std::string Replay::blob(std::int64_t id) const {
  auto rows = file_.query("SELECT content FROM blobs WHERE id = ?", {id});
  if (!rows.next()) file_.reject_as_damaged("a frame's topology or jobs are missing");
  return file_.decompress(rows.bytes(0), source::kLargestSavedFabric);
}

void Replay::report_dropped(std::size_t row) const {
  auto rows = file_.query("SELECT min(id) FROM sweeps");
  rows.next();
  const auto oldest =
      std::ranges::upper_bound(frames_, rows.number(0), {}, [&](std::size_t each) { return rows_[each].id; });
  const std::string cause =
      "the frames of " + to_rfc3339(rows_[row].time) + " have since been dropped from " + file_.path();
  if (oldest == frames_.end() || *oldest <= row) throw InputError(cause, "open it again");
  throw FrameDropped(cause, oldest - frames_.begin());
}

void Replay::load(std::size_t row) {
  const std::string sql =
      fmt::format("SELECT duration_us, topology, jobs, outage, samples, {} FROM sweeps WHERE id = ?",
                  file_.version() < 2 ? "1, NULL" : "version, slow");
  auto rows = file_.query(sql.c_str(), {rows_[row].id});
  if (!rows.next()) report_dropped(row);
  if (!rows_[row].is_key && rows_[row].id - 1 != rows_[loaded_row_].id) file_.reject_as_damaged("a frame is missing");

  auto sweep = std::make_shared<monitor::Sweep>(
      monitor::Sweep{rows_[row].time, to_seconds(std::chrono::microseconds(rows.number(0) & UINT32_MAX))});
  const std::int64_t topology_id = rows.number(1), jobs_id = rows.number(2);
  sweep->topology = loaded_ && topology_id == topology_id_
                        ? loaded_->topology
                        : std::make_shared<monitor::Topology>(decode_topology(blob(topology_id), file_.path()));
  if (jobs_id != 0)
    sweep->jobs = jobs_id == jobs_id_ ? loaded_->jobs
                                      : std::make_shared<monitor::JobList>(decode_jobs(blob(jobs_id), file_.path()));
  if (!rows.bytes(3).empty()) sweep->outage = printable(rows.bytes(3));

  const std::size_t count = sweep->topology->size();
  auto samples = decode_samples(file_.decompress(rows.bytes(4), most_encoded_size(count)), count,
                                rows_[row].is_key ? std::span<const monitor::Sample>{} : loaded_->samples,
                                static_cast<int>(rows.number(5)));
  if (!samples) file_.reject_as_damaged("a frame's samples make no sense");
  sweep->samples = std::move(*samples);
  if (!rows_[row].is_key) sweep->slow = loaded_->slow;
  if (!rows.bytes(6).empty()) {
    sweep->slow = sweep->slow.with(
        decode_slow_samples(file_.decompress(rows.bytes(6), source::kLargestSavedFabric), file_.path()));
  }

  loaded_ = std::move(sweep);
  loaded_row_ = row;
  topology_id_ = topology_id;
  jobs_id_ = jobs_id;
}

}  // namespace fabric_inspect::recording
