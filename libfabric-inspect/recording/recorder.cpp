#include "recording/recorder.hpp"

#include <cmath>

#include "recording/sample_codec.hpp"

namespace fabric_inspect::recording {
namespace {

/// A seek decodes at most so many sweeps.
constexpr unsigned kSweepsBetweenKeys = 60;

bool watch_same_ports(const monitor::Topology& a, const monitor::Topology& b) {
  if (&a == &b) return true;
  for (monitor::Slot slot = 0; slot < a.size() && slot < b.size(); ++slot) {
    if (a.key(slot) != b.key(slot)) return false;
  }
  return a.size() == b.size();
}

}  // namespace

Recorder::Recorder(std::string path, std::optional<Duration> keep)
    : file_(std::move(path), RecordingFile::Access::append), keep_(keep) {}

bool Recorder::needs_key(const monitor::Sweep& sweep) const {
  // Only what lies before a key can be dropped.
  const bool is_time_to_drop = keep_ && sweep.time - last_key_ >= *keep_ / 4;
  return !last_ || since_key_ == kSweepsBetweenKeys || is_time_to_drop ||
         !watch_same_ports(*last_->topology, *sweep.topology);
}

std::int64_t Recorder::add_blob(const std::string& text) {
  return file_.execute("INSERT INTO blobs (content) VALUES (?)", {compress_blob(text)});
}

void Recorder::append(std::shared_ptr<const monitor::Sweep> sweep) {
  using Value = RecordingFile::Value;
  const bool is_key = needs_key(*sweep);
  const std::string samples =
      compress_blob(encode_samples(sweep->samples, is_key ? std::span<const monitor::Sample>{} : last_->samples));

  const monitor::SlowSamples::Changes changes =
      sweep->slow.changes_since(is_key ? monitor::SlowSamples{} : last_->slow);
  const std::string slow = changes.empty() ? "" : compress_blob(encode_slow_samples(changes));

  file_.execute("BEGIN IMMEDIATE");
  if (!last_ || last_->topology != sweep->topology) topology_id_ = add_blob(encode_topology(*sweep->topology));
  if (sweep->jobs && (!last_ || !last_->jobs || *last_->jobs != *sweep->jobs))
    jobs_id_ = add_blob(encode_jobs(*sweep->jobs));
  file_.execute("INSERT INTO sweeps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                {sweep->time.time_since_epoch().count(), std::int64_t{std::llround(sweep->seconds * 1e6)},
                 std::int64_t{!last_}, std::int64_t{is_key}, topology_id_, sweep->jobs ? Value(jobs_id_) : nullptr,
                 sweep->outage ? Value(*sweep->outage) : nullptr, samples, std::int64_t{kRecordingVersion},
                 slow.empty() ? nullptr : Value(slow)});
  if (is_key && keep_) drop_before(sweep->time - std::chrono::floor<WallTime::duration>(*keep_));
  file_.execute("COMMIT");

  since_key_ = is_key ? 1 : since_key_ + 1;
  if (is_key) last_key_ = sweep->time;
  last_ = std::move(sweep);
}

void Recorder::drop_before(WallTime time) {
  file_.execute(R"(DELETE FROM sweeps WHERE id < (
                     SELECT max(id) FROM sweeps
                     WHERE is_key AND id <= (SELECT id - NOT starts_run FROM sweeps WHERE time_us >= ? ORDER BY id LIMIT 1)))",
                {time.time_since_epoch().count()});
  // Blobs are numbered in the order of their first use, so later sweeps need none that is older than the first one's.
  file_.execute(R"(WITH first AS (SELECT topology, ifnull(jobs, topology) AS jobs FROM sweeps ORDER BY id LIMIT 1)
                   DELETE FROM blobs WHERE id IN (
                     SELECT id FROM blobs, first WHERE id < max(topology, jobs) AND id <> min(topology, jobs)))");
}

}  // namespace fabric_inspect::recording
