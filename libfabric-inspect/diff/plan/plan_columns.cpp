#include "diff/plan/plan_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/text.hpp"

namespace fabric_inspect::diff {
namespace {

/// What the words of a heading say. Each is a bit.
enum HeadingWord : std::uint16_t {
  kFirstEnd = 1,
  kSecondEnd = 2,
  kHostWord = 4,
  kAdapterWord = 8,
  kSwitchWord = 16,
  kNameWord = 32,
  kPortWord = 64,
  kRateWord = 128,
  kGuidWord = 256,
  kEndWord = 512,     // the second in "End Port", but not in "End A"
  kCableWord = 1024,  // "Cable Speed" is a rate, but "Cable Name" is no node's
  kFillerWord = 2048,
  kLeafWord = 4096,
  kSpineWord = 8192,
  kCoreWord = 16384,
};
constexpr unsigned kEitherEnd = kFirstEnd | kSecondEnd;
constexpr unsigned kAnyTier = kLeafWord | kSpineWord | kCoreWord;
constexpr unsigned kAnyKind = kHostWord | kAdapterWord | kSwitchWord | kAnyTier;

struct HeadingTerms {
  HeadingWord meaning;
  std::string_view words;
};
constexpr std::array kHeadingTerms{
    HeadingTerms{kFirstEnd, "from source src local near start origin a 1"},
    HeadingTerms{kSecondEnd, "to destination dest dst target remote peer neighbor neighbour far b z 2"},
    HeadingTerms{kHostWord, "host server compute"},
    HeadingTerms{kAdapterWord, "adapter hca nic card"},
    HeadingTerms{kSwitchWord, "switch sw"},
    HeadingTerms{kLeafWord, "leaf"},
    HeadingTerms{kSpineWord, "spine"},
    HeadingTerms{kCoreWord, "core"},
    HeadingTerms{kNameWord, "name device dev node"},
    HeadingTerms{kPortWord, "port interface termination"},
    HeadingTerms{kRateWord, "rate speed bandwidth bw capacity gbps gbs gbits gbit gbsec gigabits"},
    HeadingTerms{kGuidWord, "guid"},
    HeadingTerms{kEndWord, "end"},
    HeadingTerms{kCableWord, "cable link data"},
    HeadingTerms{kFillerWord, "description side number num no nr id ib fields planned expected in per max"},
};

std::vector<HeadingTerms> single_terms_longest_first() {
  std::vector<HeadingTerms> terms;
  for (const auto& [meaning, words] : kHeadingTerms) {
    for (const std::string_view word : split(words)) terms.push_back({meaning, word});
  }
  std::ranges::sort(terms, std::greater{}, [](const HeadingTerms& term) { return term.words.size(); });
  return terms;
}

/// The meanings of a heading that is all known words, however they are separated; else 0.
unsigned read_heading(std::string_view heading) {
  static const std::vector<HeadingTerms> terms = single_terms_longest_first();
  if (heading.size() > 60 || heading.find('\0') != std::string_view::npos) return 0;
  std::string letters = lower_case(heading);
  std::erase_if(letters, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  unsigned meanings = 0;
  for (std::string_view rest = letters; !rest.empty();) {
    const auto term =
        std::ranges::find_if(terms, [&](const HeadingTerms& each) { return rest.starts_with(each.words); });
    if (term == terms.end()) return 0;
    meanings |= term->meaning;
    rest.remove_prefix(term->words.size());
  }
  return (meanings & (kEndWord | kEitherEnd)) == kEndWord ? meanings | kSecondEnd : meanings;
}

struct Heading {
  std::size_t column;
  unsigned meanings;

  bool says(unsigned any_of) const { return (meanings & any_of) != 0; }
  int end() const { return int{says(kSecondEnd)} - int{says(kFirstEnd)}; }
  int kind() const { return int{says(kSwitchWord | kAnyTier)} - int{says(kHostWord | kAdapterWord)}; }
};

struct SortedHeadings {
  std::vector<Heading> names, adapters, ports, rates, guids;
};

SortedHeadings sort_headings(const std::vector<std::string>& headings) {
  SortedHeadings sorted;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const Heading heading{column, read_heading(headings[column])};
    if (heading.says(kGuidWord)) {
      sorted.guids.push_back(heading);
    } else if (heading.says(kRateWord)) {
      sorted.rates.push_back(heading);
    } else if (heading.says(kPortWord)) {
      sorted.ports.push_back(heading);
    } else if (heading.says(kEitherEnd | kAnyKind | kNameWord) && !heading.says(kCableWord)) {
      (heading.says(kAdapterWord) ? sorted.adapters : sorted.names).push_back(heading);
    }
  }
  // Without its host's column, an adapter's holds the whole name.
  if (sorted.names.size() < 2) {
    sorted.names.insert(sorted.names.end(), sorted.adapters.begin(), sorted.adapters.end());
    std::ranges::sort(sorted.names, {}, &Heading::column);
    sorted.adapters.clear();
  }
  return sorted;
}

/// Of several columns that could be one, keeps those that say most plainly which end they are.
void drop_vague_headings(std::vector<Heading>& headings) {
  for (const unsigned telling : {kEitherEnd, kAnyKind, unsigned{kNameWord}}) {
    const auto is_vague = [&](const Heading& heading) { return !heading.says(telling); };
    if (std::ssize(headings) - std::ranges::count_if(headings, is_vague) >= 2) std::erase_if(headings, is_vague);
  }
}

/// Which of the two names a heading goes with, by its words: 1 for the second, -1 for the first, 0 if it does not say.
int leaning(const Heading& heading, const std::vector<Heading>& names) {
  const int by_end = heading.end() * (names[1].end() - names[0].end());
  const unsigned tier = heading.meanings & kAnyTier;
  const int by_tier = int{names[1].says(tier)} - int{names[0].says(tier)};
  const int by_kind = heading.kind() * (names[1].kind() - names[0].kind());
  return std::clamp(by_end != 0 ? by_end : by_tier != 0 ? by_tier : by_kind, -1, 1);
}

/// One that does not say goes with the name on its left.
std::size_t side_of(const Heading& heading, const std::vector<Heading>& names) {
  const int lean = leaning(heading, names);
  return lean > 0 || (lean == 0 && heading.column > names[1].column) ? 1 : 0;
}

}  // namespace

std::optional<PlanColumns> find_plan_columns(const std::vector<std::string>& headings) {
  auto [names, adapters, ports, rates, guids] = sort_headings(headings);
  drop_vague_headings(names);
  drop_vague_headings(ports);
  if (names.size() != 2) return std::nullopt;
  PlanColumns columns{.ends = {{{names[0].column}, {names[1].column}}}};
  if (ports.size() == 2) {
    // "Switch, Host, Port, Port": ports that do not say whose they are come in the order of the names.
    if (leaning(ports[0], names) > leaning(ports[1], names)) std::swap(ports[0], ports[1]);
    for (const std::size_t side : {0U, 1U}) columns.ends[side].port = ports[side].column;
  } else if (ports.size() == 1) {
    const std::size_t side = side_of(ports[0], names);
    if (names[side].kind() <= 0 || names[1 - side].kind() > 0) return std::nullopt;
    columns.ends[side].port = ports[0].column;
  } else {
    return std::nullopt;
  }
  for (const Heading& adapter : adapters) {
    std::optional<std::size_t>& column = columns.ends[side_of(adapter, names)].adapter;
    if (column) continue;
    column = adapter.column;
    columns.known.push_back(adapter.column);
  }
  // A cable may be made for more than its link is to run at.
  std::ranges::stable_partition(
      rates, [&](const Heading& rate) { return !contains_ignoring_case(headings[rate.column], "cable"); });
  if (!rates.empty()) rates.erase(rates.begin() + 1, rates.end());
  if (!rates.empty()) columns.rate = rates[0].column;
  for (const auto* group : {&names, &ports, &rates, &guids}) {
    for (const Heading& heading : *group) columns.known.push_back(heading.column);
  }
  return columns;
}

std::optional<std::string> describe_near_headings(const std::vector<std::string>& headings) {
  const SortedHeadings sorted = sort_headings(headings);
  // A cable's own row may hold such as "node1" and "2".
  const auto is_word = [&](const Heading& heading) {
    return headings[heading.column].find_first_of("12") == std::string::npos;
  };
  if (std::ranges::count_if(sorted.names, is_word) + sorted.ports.size() < 2) return std::nullopt;
  const auto describe = [&](const std::vector<Heading>& group, std::string_view what) {
    std::vector<std::string> texts;
    texts.reserve(group.size());
    for (const Heading& heading : group) texts.push_back(printable(trim(headings[heading.column])));
    return counted(group.size(), what) + (group.empty() ? "" : fmt::format(" ({})", fit_width(join(texts), 120)));
  };
  return describe(sorted.names, "name") + " and " + describe(sorted.ports, "port");
}

}  // namespace fabric_inspect::diff
