#include "checks/host/line_pieces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/lines.hpp"

namespace fabric_inspect::checks {
namespace {

constexpr std::size_t kPieceBytes = 1024;  // Slurm's MAX_MSG_LEN
constexpr std::size_t kSumDigits = 16;
constexpr std::size_t kMostPieces = 56;  // whose sums fit in the first
constexpr std::string_view kSumsMember = R"(,"pieces":")";

/// FNV-1a, which every host computes alike.
std::string piece_sum(std::string_view piece) {
  std::uint64_t sum = 0xcbf29ce484222325;
  for (const char byte : piece) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", sum);
}

/// Nothing unless the piece is the first of its line.
std::optional<std::string_view> sums_in(std::string_view piece) {
  if (!piece.starts_with('{')) return std::nullopt;
  piece.remove_prefix(std::min(piece.find(','), piece.size()));
  if (!piece.starts_with(kSumsMember)) return std::nullopt;
  piece.remove_prefix(kSumsMember.size());
  return piece.substr(0, piece.find('"'));
}

/// srun --label gives each piece a line of its own, after the task's number.
std::string_view without_task_label(std::string_view line) {
  const std::size_t end = line.find_first_not_of(" 0123456789");
  return end != line.npos && end > 0 && line.substr(end).starts_with(": ") ? line.substr(end + 2) : line;
}

void for_each_piece(std::string_view line, auto visit) {
  for (std::size_t at = 0; at < line.size(); at += kPieceBytes) visit(line.substr(at, kPieceBytes));
}

enum class Tearing : std::uint8_t { none, mixed, labelled };

Tearing find_tearing(std::string_view text) {
  Tearing tearing = Tearing::none;
  for_each_line(text, [&](std::string_view line, std::size_t) {
    const std::string_view bare = without_task_label(line);
    if (bare.size() < line.size() && bare.size() == kPieceBytes && sums_in(bare)) tearing = Tearing::labelled;
    for_each_piece(line, [&](std::string_view piece) {
      if (piece.data() != line.data() && sums_in(piece)) tearing = std::max(tearing, Tearing::mixed);
    });
  });
  return tearing;
}

/// Hosts that are built alike send equal pieces, and any one of those will do.
class PiecePool {
 public:
  void add(std::string_view piece) { by_sum_.try_emplace(piece_sum(piece), Entry{piece}); }
  bool is_used(std::string_view piece) const { return by_sum_.at(piece_sum(piece)).is_used; }

  /// The line that `first` starts, if all its pieces are here.
  std::optional<std::string> mend(std::string_view first) {
    const std::optional<std::string_view> sums = sums_in(first);
    if (!sums) return std::nullopt;
    std::vector<Entry*> entries{&by_sum_.at(piece_sum(first))};
    for (std::size_t at = 0; at < sums->size(); at += kSumDigits) {
      const auto found = by_sum_.find(std::string(sums->substr(at, kSumDigits)));
      if (found == by_sum_.end()) return std::nullopt;
      entries.push_back(&found->second);
    }
    std::string line;
    for (Entry* entry : entries) {
      entry->is_used = true;
      line += entry->piece;
    }
    return line;
  }

 private:
  struct Entry {
    std::string_view piece;
    bool is_used = false;
  };
  std::unordered_map<std::string, Entry> by_sum_;
};

}  // namespace

std::string with_piece_sums(std::string_view line) {
  const std::size_t comma = line.find(',');
  const std::size_t bare_size = line.size() + kSumsMember.size() + 1;
  std::size_t others = 0;  // each sum makes the line longer
  while (bare_size + others * kSumDigits > (others + 1) * kPieceBytes) ++others;
  if (comma == line.npos || others >= kMostPieces) return std::string(line);

  std::string summed = fmt::format("{}{}{}\"{}", line.substr(0, comma), kSumsMember,
                                   std::string(others * kSumDigits, '0'), line.substr(comma));
  for (std::size_t i = 0; i < others; ++i) {
    const std::string sum = piece_sum(std::string_view(summed).substr((i + 1) * kPieceBytes, kPieceBytes));
    summed.replace(comma + kSumsMember.size() + i * kSumDigits, kSumDigits, sum);
  }
  return summed;
}

void for_each_mended_line(std::string_view text, const std::function<void(std::string_view, std::size_t)>& visit) {
  // Where nothing is torn the sums are not consulted, so a report that was edited is read as it stands.
  const Tearing tearing = find_tearing(text);
  if (tearing == Tearing::none) return for_each_line(text, visit);
  const auto for_each_piece_of = [&](std::string_view line, auto take) {
    for_each_piece(tearing == Tearing::labelled ? without_task_label(line) : line, take);
  };

  PiecePool pool;
  for_each_line(text, [&](std::string_view line, std::size_t) {
    for_each_piece_of(line, [&](std::string_view piece) { pool.add(piece); });
  });
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    for_each_piece_of(line, [&](std::string_view piece) {
      if (const auto mended = pool.mend(piece)) visit(*mended, number);
    });
  });
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    std::string rest;
    for_each_piece_of(line, [&](std::string_view piece) {
      if (!pool.is_used(piece)) rest += piece;
    });
    if (!rest.empty()) visit(rest, number);
  });
}

}  // namespace fabric_inspect::checks
