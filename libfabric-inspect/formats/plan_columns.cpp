#include "formats/plan_columns.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/text.hpp"

namespace fabric_inspect {
namespace {

/// What the words of a heading say. Each is a bit.
enum HeadingWord : std::uint16_t {
  kFirstEnd = 1,
  kSecondEnd = 2,
  kHostWord = 4,
  kSwitchWord = 8,
  kNameWord = 16,
  kPortWord = 32,
  kRateWord = 64,
  kGuidWord = 128,
  kFillerWord = 256,
};
constexpr unsigned kEitherEnd = kFirstEnd | kSecondEnd;

struct HeadingTerms {
  HeadingWord meaning;
  std::string_view words;
};
constexpr std::array kHeadingTerms{
    HeadingTerms{kFirstEnd, "from source src local near start a 1"},
    HeadingTerms{kSecondEnd, "to destination dest dst target remote peer far b z 2"},
    HeadingTerms{kHostWord, "host server adapter hca"},
    HeadingTerms{kSwitchWord, "switch"},
    HeadingTerms{kNameWord, "name device node description"},
    HeadingTerms{kPortWord, "port"},
    HeadingTerms{kRateWord, "rate speed"},
    HeadingTerms{kGuidWord, "guid"},
    HeadingTerms{kFillerWord, "end side number num no link planned expected gbps gbs gbits"},
};

/// The meanings of a heading that is all known words, however they are separated; else 0.
unsigned read_heading(std::string_view heading) {
  if (heading.size() > 60) return 0;
  std::string letters = lower_case(heading);
  std::erase_if(letters, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  unsigned meanings = 0;
  for (std::string_view rest = letters; !rest.empty();) {
    std::string_view longest;
    unsigned meaning = 0;
    for (const HeadingTerms& terms : kHeadingTerms) {
      for (const std::string_view word : split(terms.words)) {
        if (word.size() <= longest.size() || !rest.starts_with(word)) continue;
        longest = word;
        meaning = terms.meaning;
      }
    }
    if (longest.empty()) return 0;
    meanings |= meaning;
    rest.remove_prefix(longest.size());
  }
  return meanings;
}

/// Of several columns that could be one, those that say most plainly which end they are.
std::optional<std::array<std::size_t, 2>> choose_pair(std::vector<std::size_t> columns,
                                                      const std::vector<unsigned>& meanings) {
  for (const unsigned telling : {kEitherEnd, unsigned{kHostWord | kSwitchWord}, unsigned{kNameWord}}) {
    const auto is_vague = [&](std::size_t column) { return (meanings[column] & telling) == 0; };
    if (std::ssize(columns) - std::ranges::count_if(columns, is_vague) >= 2) std::erase_if(columns, is_vague);
  }
  if (columns.size() != 2) return std::nullopt;
  const auto rank = [&](std::size_t column) {
    const auto has = [&](HeadingWord word) { return (meanings[column] & word) != 0 ? 1 : 0; };
    return std::pair(has(kSecondEnd) - has(kFirstEnd), has(kSwitchWord) - has(kHostWord));
  };
  return rank(columns[1]) < rank(columns[0]) ? std::array{columns[1], columns[0]} : std::array{columns[0], columns[1]};
}

}  // namespace

std::optional<PlanColumns> find_plan_columns(const std::vector<std::string>& headings) {
  std::vector<unsigned> meanings(headings.size());
  std::ranges::transform(headings, meanings.begin(), read_heading);
  PlanColumns columns;
  std::vector<std::size_t> names;
  std::vector<std::size_t> ports;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const unsigned meaning = meanings[column];
    if ((meaning & kGuidWord) != 0) continue;
    if ((meaning & kRateWord) != 0) {
      columns.rate = columns.rate.value_or(column);
    } else if ((meaning & kPortWord) != 0) {
      ports.push_back(column);
    } else if ((meaning & ~unsigned{kFillerWord}) != 0) {
      names.push_back(column);
    }
  }
  const auto name_pair = choose_pair(names, meanings);
  const auto port_pair = choose_pair(ports, meanings);
  if (!name_pair || !port_pair) return std::nullopt;
  columns.names = *name_pair;
  columns.ports = *port_pair;
  // "Switch, Port, Host, Port": ports that do not say whose they are come in the order of the names.
  const unsigned differing = meanings[columns.ports[0]] ^ meanings[columns.ports[1]];
  const unsigned differing_names = meanings[columns.names[0]] ^ meanings[columns.names[1]];
  const bool ends_say = (differing & kEitherEnd) != 0 && (differing_names & kEitherEnd) != 0;
  const bool kinds_say = (differing & (kHostWord | kSwitchWord)) != 0 &&
                         (differing_names & (kHostWord | kSwitchWord)) != 0 &&
                         ((differing | differing_names) & kEitherEnd) == 0;
  if (!ends_say && !kinds_say) {
    std::ranges::sort(columns.names);
    std::ranges::sort(columns.ports);
  }

  for (std::size_t column = 0; column < headings.size(); ++column) {
    const bool is_read = std::ranges::count(columns.names, column) + std::ranges::count(columns.ports, column) > 0;
    if (!is_read && column != columns.rate && (meanings[column] & kGuidWord) == 0) columns.notes.push_back(column);
  }
  return columns;
}

}  // namespace fabric_inspect
