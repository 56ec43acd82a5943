#include "recording/recording_writer.hpp"

namespace fabric_inspect::recording {

bool RecordingWriter::try_write(const SweepEncoder::Mark& before, std::span<const StoredSweep> sweeps) try {
  if (!file_.try_begin()) return false;
  if (before.sweep && before.number != last_number_) insert(before.as_key(), true);
  for (const StoredSweep& sweep : sweeps) insert(sweep, sweep.number == 1);
  file_.execute("COMMIT");
  return true;
} catch (const InputError&) {
  // SQLite writes to no file that has lost its name.
  if (!file_.has_moved()) throw;
  return false;
}

RecordingFile::Value RecordingWriter::id_of(const StoredSweep::Blob& blob, KnownBlob& known) {
  if (!blob) return nullptr;
  if (blob != known.content) known = {blob, file_.execute("INSERT INTO blobs (content) VALUES (?)", {*blob})};
  return known.id;
}

void RecordingWriter::insert(const StoredSweep& sweep, bool starts_run) {
  using Value = RecordingFile::Value;
  if (keep_.bytes) make_room(sweep);
  file_.execute(
      "INSERT INTO sweeps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {sweep.time.time_since_epoch().count(), sweep.duration_us, std::int64_t{starts_run}, std::int64_t{sweep.is_key},
       id_of(sweep.topology, topology_), id_of(sweep.jobs, jobs_), sweep.outage ? Value(*sweep.outage) : nullptr,
       sweep.samples, std::int64_t{kRecordingVersion}, sweep.slow.empty() ? nullptr : Value(sweep.slow)});
  last_number_ = sweep.number;
  if (sweep.is_key && keep_.time) drop_older_than(sweep.time - std::chrono::floor<WallTime::duration>(*keep_.time));
}

void RecordingWriter::make_room(const StoredSweep& sweep) {
  const auto pragma = [this](const char* sql) { return static_cast<std::uint64_t>(file_.query(sql).at(0).number(0)); };
  const std::uint64_t page = pragma("PRAGMA page_size");
  // Its last pages are part empty, and the tables' trees may need new ones.
  const std::uint64_t needed = sweep.bytes + sweep.bytes / 256 + 8 * page;
  while ((pragma("PRAGMA page_count") - pragma("PRAGMA freelist_count")) * page + needed > *keep_.bytes) {
    const auto second_key = file_.query("SELECT id FROM sweeps WHERE is_key ORDER BY id LIMIT 1 OFFSET 1");
    if (second_key.empty()) return;
    drop_before(second_key[0].number(0));
  }
}

void RecordingWriter::drop_older_than(WallTime time) {
  const auto key = file_.query(R"(SELECT max(id) FROM sweeps WHERE is_key AND
                                  id <= (SELECT id - NOT starts_run FROM sweeps WHERE time_us >= ? ORDER BY id LIMIT 1))",
                               {time.time_since_epoch().count()});
  drop_before(key.at(0).number(0));
}

void RecordingWriter::drop_before(std::int64_t id) {
  file_.execute("DELETE FROM sweeps WHERE id < ?", {id});
  // Blobs are numbered in the order of their first use, so later sweeps need none that is older than the first one's.
  file_.execute(R"(WITH first AS (SELECT topology, ifnull(jobs, topology) AS jobs FROM sweeps ORDER BY id LIMIT 1)
                   DELETE FROM blobs WHERE id IN (
                     SELECT id FROM blobs, first WHERE id < max(topology, jobs) AND id <> min(topology, jobs)))");
}

}  // namespace fabric_inspect::recording
