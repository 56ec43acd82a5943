#include "recording/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "recording/sample_codec.hpp"
#include "source/saved_fabric.hpp"

namespace fabric_inspect::recording {

Replay::Replay(std::string path) : file_(std::move(path), RecordingFile::Access::read) {
  SweepIndex index = read_sweep_index(file_);
  rows_ = std::move(index.sweeps);
  losses_ = std::move(index.losses);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (rows_[row].ends_frame) frames_.push_back(row);
  }
  if (frames_.empty() && !losses_.empty()) throw Damaged(losses_.front().text, "no whole frame is left");
  if (frames_.empty()) throw InputError("the recording " + file_.path() + " holds no frame yet");
}

std::size_t Replay::find(WallTime time) const {
  // The clock may have stepped, so the times need not be in order.
  const auto found = std::ranges::find_if(frames_, [&](std::size_t row) { return rows_[row].time >= time; });
  return std::min<std::size_t>(found - frames_.begin(), frames_.size() - 1);
}

std::optional<jobs::Job> Replay::find_job(const std::string& id) const {
  std::vector<jobs::Job> parts;
  std::optional<WallTime> ended;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (rows_[row].jobs == 0 || (row > 0 && rows_[row].jobs == rows_[row - 1].jobs)) continue;
    std::string text = blob(rows_[row].jobs);
    const bool awaits_end = !parts.empty() && !ended;
    if (!awaits_end && text.find('"' + id) == std::string::npos) continue;
    monitor::JobList list = decode_jobs(std::move(text), file_.path());
    std::erase_if(list.jobs, [&](const jobs::Job& job) { return !jobs::is_part_of(job.id, id); });
    if (list.jobs.empty()) {
      if (awaits_end && !list.problem) ended = rows_[row].time;
      continue;
    }
    ended.reset();
    // Where Slurm's own time was not kept, it started after the sweep before.
    for (jobs::Job& part : list.jobs) part.started = part.started.value_or(rows_[row - (row > 0 ? 1 : 0)].time);
    parts.insert(parts.end(), list.jobs.begin(), list.jobs.end());
    parts = {jobs::join_parts(id, parts)};
  }
  if (parts.empty()) return std::nullopt;
  parts.front().ended = ended;
  return parts.front();
}

Fabric Replay::fabric_at(std::size_t frame) const {
  return decode_topology(blob(rows_[frames_[frame] - 1].topology), file_.path()).fabric;
}

void Replay::look_through(topology::Selector selector, saved::NameMap names, std::size_t first) {
  if (selector.selects_all() && names.empty()) return;
  filter_.emplace(ReplayFilter{monitor::LastingSelection(std::move(selector)), std::move(names)});
  // A host may have been down at first, or for all the rest.
  std::vector<std::int64_t> topologies;
  for (std::size_t i = 0; i < rows_.size(); ++i)
    topologies.push_back(rows_[(frames_[first] - 1 + i) % rows_.size()].topology);
  topologies.erase(std::unique(topologies.begin(), topologies.end()), topologies.end());
  for (const std::int64_t& id : topologies) {
    Fabric fabric = decode_topology(blob(id), file_.path()).fabric;
    saved::apply_name_map(fabric, filter_->names);
    try {
      filter_->selection.select(fabric);
      return;
    } catch (const InputError&) {
      if (&id == &topologies.back()) throw;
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
  monitor::Samples samples;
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

void Replay::report_dropped(std::size_t row) const {
  const std::int64_t oldest_id = file_.query("SELECT min(id) FROM sweeps").at(0).number(0);
  const auto oldest =
      std::ranges::upper_bound(frames_, oldest_id, {}, [&](std::size_t each) { return rows_[each].id; });
  const std::string cause =
      "the frames of " + to_rfc3339(rows_[row].time) + " have since been dropped from " + file_.path();
  if (oldest == frames_.end() || *oldest <= row) throw InputError(cause, "open it again");
  throw FrameDropped(cause, oldest - frames_.begin());
}

void Replay::load(std::size_t row) {
  const IndexedSweep& entry = rows_[row];
  const std::string sql = fmt::format("SELECT duration_us, outage, samples, {} FROM sweeps WHERE id = ?",
                                      file_.version() < 2 ? "1, NULL" : "version, slow");
  const RecordingFile::Rows rows = file_.query(sql.c_str(), {entry.id});
  if (rows.empty()) report_dropped(row);
  const RecordingFile::Row& stored = rows.front();
  if (!entry.is_key && entry.id - 1 != rows_[loaded_row_].id) file_.reject_as_damaged("a frame is missing");

  auto sweep = std::make_shared<monitor::Sweep>(
      monitor::Sweep{entry.time, to_seconds(std::chrono::microseconds(stored.number(0) & UINT32_MAX))});
  const auto is_loaded = [&](auto IndexedSweep::*blob_id) {
    return loaded_ && entry.*blob_id == rows_[loaded_row_].*blob_id;
  };
  sweep->topology = is_loaded(&IndexedSweep::topology)
                        ? loaded_->topology
                        : std::make_shared<monitor::Topology>(decode_topology(blob(entry.topology), file_.path()));
  if (entry.jobs != 0) {
    sweep->jobs = is_loaded(&IndexedSweep::jobs)
                      ? loaded_->jobs
                      : std::make_shared<monitor::JobList>(decode_jobs(blob(entry.jobs), file_.path()));
  }
  if (!stored.bytes(1).empty()) sweep->outage = printable(stored.bytes(1));

  const std::size_t count = sweep->topology->size();
  const monitor::Samples none;
  auto samples = decode_samples(file_.decompress(stored.bytes(2), most_encoded_size(count)), count,
                                entry.is_key ? none : loaded_->samples, static_cast<int>(stored.number(3)));
  if (!samples) file_.reject_as_damaged("a frame's samples make no sense");
  sweep->samples = std::move(*samples);
  if (!entry.is_key) sweep->slow = loaded_->slow;
  if (!stored.bytes(4).empty()) {
    sweep->slow = sweep->slow.with(
        decode_slow_samples(file_.decompress(stored.bytes(4), source::kLargestSavedFabric), file_.path()));
  }

  loaded_ = std::move(sweep);
  loaded_row_ = row;
}

}  // namespace fabric_inspect::recording
