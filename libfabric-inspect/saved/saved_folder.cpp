#include "saved/saved_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.hpp"

namespace fabric_inspect::saved {

namespace {

std::ptrdiff_t depth_of(std::string_view folder) { return std::ranges::count(folder, '/'); }

auto rank_of(std::string_view folder, const RunFiles& files) {
  return std::tuple(files.is_of_ibdiagnet(), -depth_of(folder), files.time());
}

std::string folder_name(const std::string& folder) { return folder.empty() ? "./" : folder; }

}  // namespace

void SavedFolder::add(FileKind kind, InputFile& file) {
  const std::string folder(file.folder());
  if (chosen_ && folders_[*chosen_].is_of_ibdiagnet() && depth_of(folder) > depth_of(*chosen_)) {
    if (holds_topology(kind)) passed_over_.insert(folder);
    return;
  }
  try {
    folders_[folder].add(kind, file);
  } catch (const InputError& error) {
    // An archive that is damaged, or too large, cannot be read on.
    if (file.has_failed()) throw;
    return failures_.push_back({kind, folder, error});
  }
  if (holds_topology(kind)) choose_again(folder);
}

/// Only the best run is kept, however many an archive has.
void SavedFolder::choose_again(const std::string& folder) {
  if (chosen_.value_or(folder) == folder) return void(chosen_ = folder);
  const auto order = rank_of(folder, folders_[folder]) <=> rank_of(*chosen_, folders_[*chosen_]);
  if (std::is_eq(order)) rival_ = folder;
  if (std::is_gt(order)) rival_.reset();
  const std::string loser = std::is_gt(order) ? *std::exchange(chosen_, folder) : folder;
  folders_[loser].drop_topologies();
  passed_over_.insert(loser);
}

std::optional<Fabric> SavedFolder::join() {
  // Without its db_csv, a run would seem to have no counters, and its links no errors.
  for (const Failure& failure : failures_) {
    const bool is_needed = chosen_
                               ? failure.kind == FileKind::database && depth_of(failure.folder) <= depth_of(*chosen_)
                               : holds_topology(failure.kind);
    if (is_needed) throw failure.error;
  }
  if (!chosen_) return std::nullopt;
  if (rival_) {
    throw InputError(fmt::format("both {} and {} hold a fabric, and neither is dated later", folder_name(*chosen_),
                                 folder_name(*rival_)),
                     "give one of them");
  }
  Fabric fabric = folders_[*chosen_].join();
  for (const Failure& failure : failures_) {
    if (failure.folder == chosen_)
      fabric.gaps.insert(fabric.gaps.begin(), {{}, Cause::unreadable_line, failure.error.what()});
  }
  passed_over_.erase(*chosen_);
  if (!passed_over_.empty()) {
    const std::string others =
        passed_over_.size() == 1 ? "" : " and " + counted(passed_over_.size() - 1, "other folder");
    fabric.notes.push_back(fmt::format("this is the run in {}; passed over the one in {}{}", folder_name(*chosen_),
                                       folder_name(*passed_over_.begin()), others));
  }
  return fabric;
}

}  // namespace fabric_inspect::saved
