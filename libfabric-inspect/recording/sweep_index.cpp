#include "recording/sweep_index.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "source/saved_fabric.hpp"

namespace fabric_inspect::recording {

namespace {

struct Listing {
  std::vector<IndexedSweep> sweeps;
  bool met_damage = false;
  bool ends_in_damage = false;
};

/// A few thousand at a time, so that a recorder gets its turns. After a page that cannot be read, it looks for the next
/// that can, in growing steps.
Listing list_sweeps(const RecordingFile& file) {
  constexpr std::int64_t widest_hole = std::int64_t{1} << 32;
  Listing listing;
  RecordingFile::Rows rows;
  for (std::int64_t last = 0, hole = 0; hole < widest_hole;) {
    const bool is_whole = file.query_up_to_damage(
        "SELECT id, time_us, is_key, starts_run, topology, jobs FROM sweeps WHERE id > ? ORDER BY id LIMIT 4096",
        {last + hole}, rows);
    const std::size_t before = listing.sweeps.size();
    for (const RecordingFile::Row& row : rows) {
      const WallTime time(WallTime::duration(row.number(1)));
      if (row.number(0) <= last || row.number(0) > INT64_MAX / 2) continue;
      last = row.number(0);
      listing.sweeps.push_back({last, time, row.number(2) != 0, row.number(3) == 0, row.number(4), row.number(5)});
    }
    if (is_whole && rows.empty()) break;
    listing.ends_in_damage = !is_whole || listing.sweeps.size() == before;
    listing.met_damage |= listing.ends_in_damage;
    hole = listing.sweeps.size() > before ? 0 : hole + 1 + hole / 32;
  }
  return listing;
}

class ChecksumReader {
 public:
  explicit ChecksumReader(const RecordingFile& file) : file_(file) {}

  bool is_whole(const IndexedSweep& sweep) try {
    if (!is_possible_time(sweep.time) || !has_blob(sweep.topology) || (sweep.jobs != 0 && !has_blob(sweep.jobs)))
      return false;
    const auto rows = file_.query(file_.version() < 2 ? "SELECT samples, NULL, 1 FROM sweeps WHERE id = ?"
                                                      : "SELECT samples, slow, version FROM sweeps WHERE id = ?",
                                  {sweep.id});
    if (rows.empty() || rows[0].number(2) < 1) return false;
    file_.decompress(rows[0].bytes(0), source::kLargestSavedFabric);
    if (!rows[0].bytes(1).empty()) file_.decompress(rows[0].bytes(1), source::kLargestSavedFabric);
    return true;
  } catch (const Damaged&) {
    return false;
  }

 private:
  bool has_blob(std::int64_t id) {
    const auto [known, is_new] = blobs_.try_emplace(id, false);
    if (!is_new) return known->second;
    read_blob(file_, id);
    return known->second = true;
  }

  const RecordingFile& file_;
  std::map<std::int64_t, bool> blobs_;
};

Loss loss_between(const RecordingFile& file, const IndexedSweep* last, const IndexedSweep* next) {
  const auto second_of = [](const IndexedSweep* sweep) {
    return to_rfc3339(std::chrono::floor<std::chrono::seconds>(sweep->time));
  };
  const std::string cause =
      file.missing_bytes() > 0 ? fmt::format("lacks its last {}", counted(file.missing_bytes(), "byte")) : "is damaged";
  const std::string what = last != nullptr && next != nullptr
                               ? fmt::format("{} between {} and {}", counted(next->id - last->id - 1, "sweep"),
                                             second_of(last), second_of(next))
                           : last != nullptr ? "what came after " + second_of(last)
                           : next != nullptr ? "what came before " + second_of(next)
                                             : "every sweep";
  return {last != nullptr ? std::optional(last->time) : std::nullopt,
          next != nullptr ? std::optional(next->time) : std::nullopt,
          fmt::format("the recording {} {}: {} cannot be read", file.path(), cause, what)};
}

SweepIndex keep_whole_sweeps(const RecordingFile& file, const Listing& listing) {
  SweepIndex index;
  ChecksumReader reader(file);
  const auto last = [&] { return index.sweeps.empty() ? nullptr : &index.sweeps.back(); };
  for (IndexedSweep sweep : listing.sweeps) {
    const bool follows = last() != nullptr && last()->id + 1 == sweep.id;
    if ((!sweep.is_key && !follows) || !reader.is_whole(sweep)) continue;
    if (!follows && sweep.id != listing.sweeps.front().id) index.losses.push_back(loss_between(file, last(), &sweep));
    sweep.ends_frame &= follows;
    index.sweeps.push_back(sweep);
  }
  // The sweep that a recorder was writing as it died was never shown, and is no loss.
  const bool lacks_end = last() == nullptr || listing.ends_in_damage || last()->id != listing.sweeps.back().id;
  const bool was_unfinished =
      file.has_unfinished_write() && last() != nullptr && last()->id + 1 >= listing.sweeps.back().id;
  if (lacks_end && !was_unfinished) index.losses.push_back(loss_between(file, last(), nullptr));
  return index;
}

}  // namespace

SweepIndex read_sweep_index(const RecordingFile& file) {
  Listing listing = list_sweeps(file);
  if (listing.met_damage || file.missing_bytes() > 0 || (file.has_unfinished_write() && !listing.sweeps.empty()))
    return keep_whole_sweeps(file, listing);
  // A recorder may have dropped sweeps between two parts of the listing.
  const auto oldest = file.query("SELECT min(id) FROM sweeps");
  std::erase_if(listing.sweeps, [&](const IndexedSweep& sweep) { return sweep.id < oldest.at(0).number(0); });
  if (listing.sweeps.empty()) return {};
  for (const IndexedSweep& sweep : listing.sweeps) {
    if (!is_possible_time(sweep.time)) file.reject_as_damaged("a frame has an impossible time");
  }
  if (!listing.sweeps.front().is_key) file.reject_as_damaged("its start is missing");
  listing.sweeps.front().ends_frame = false;
  return {std::move(listing.sweeps)};
}

std::string read_blob(const RecordingFile& file, std::int64_t id) {
  const auto rows = file.query("SELECT content FROM blobs WHERE id = ?", {id});
  if (rows.empty()) file.reject_as_damaged("a frame's topology or jobs are missing");
  return file.decompress(rows[0].bytes(0), source::kLargestSavedFabric);
}

}  // namespace fabric_inspect::recording
