#include "rtt/suspects.hpp"

#include <algorithm>
#include <map>

namespace fabric_inspect::rtt {
namespace {

struct TrackRecord {
  End end;
  std::vector<std::size_t> pairs;
  double bad_share = 0;  // a doubtful pair counts half
};

std::map<End, TrackRecord> track_records(const std::vector<Evidence>& evidence) {
  std::map<End, TrackRecord> records;
  for (std::size_t index = 0; index < evidence.size(); ++index) {
    for (const End end : {evidence[index].pair.origin, evidence[index].pair.echo}) {
      TrackRecord& record = records[end];
      record.end = end;
      record.pairs.push_back(index);
      record.bad_share += static_cast<int>(evidence[index].grade) / 2.0;
    }
  }
  for (auto& [end, record] : records) record.bad_share /= static_cast<double>(record.pairs.size());
  return records;
}

}  // namespace

Suspects find_suspects(const std::vector<Evidence>& evidence) {
  const std::map<End, TrackRecord> records = track_records(evidence);
  std::vector<const TrackRecord*> worst_first;
  worst_first.reserve(records.size());
  for (const auto& [end, record] : records) worst_first.push_back(&record);
  std::ranges::stable_sort(worst_first, std::greater{}, &TrackRecord::bad_share);

  Suspects suspects;
  std::vector<bool> is_explained(evidence.size());
  for (const TrackRecord* record : worst_first) {
    Suspect suspect{.end = record->end};
    std::size_t good = 0;
    bool has_better_partner = false;
    for (const std::size_t index : record->pairs) {
      if (is_explained[index]) continue;
      const auto& [pair, grade] = evidence[index];
      ++suspect.pairs;
      if (grade == Grade::good) ++good;
      if (grade != Grade::bad) continue;
      suspect.bad.push_back(index);
      const End partner = pair.origin == record->end ? pair.echo : pair.origin;
      has_better_partner |= records.at(partner).bad_share < record->bad_share;
    }
    if (suspect.bad.size() < 2 || 4 * good > suspect.pairs || !has_better_partner) continue;
    for (const std::size_t index : record->pairs) is_explained[index] = true;
    suspects.ends.push_back(std::move(suspect));
  }
  std::ranges::sort(suspects.ends, {}, &Suspect::end);
  for (std::size_t index = 0; index < evidence.size(); ++index) {
    if (evidence[index].grade == Grade::bad && !is_explained[index]) suspects.unexplained.push_back(index);
  }
  return suspects;
}

}  // namespace fabric_inspect::rtt
