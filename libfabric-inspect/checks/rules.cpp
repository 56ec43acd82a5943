#include "checks/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"
#include "model/panel.hpp"

namespace fabric_inspect::checks {
namespace {

/// Switches have "#" in their names, as in "ISR4036 #2", so a comment's must stand alone or start the line.
std::string_view without_comment(std::string_view line) {
  line = trim(line);
  if (line.starts_with('#')) return {};
  bool is_quoted = line.starts_with('"');
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (line[i] == '"') is_quoted = !is_quoted;
    const bool follows_blank = trim(line.substr(i - 1, 1)).empty();
    const bool is_numbering = i + 1 < line.size() && line[i + 1] >= '0' && line[i + 1] <= '9';
    if (line[i] == '#' && follows_blank && !is_numbering && !is_quoted) return trim(line.substr(0, i));
  }
  return line;
}

/// And with none after a comma, and no quotes.
std::string with_single_blanks(std::string_view text) {
  std::string result;
  for (const std::string_view piece : split(text, " \t\"")) {
    result.append(result.empty() || result.ends_with(',') ? "" : " ").append(piece);
  }
  return result;
}

std::string place_key(std::string_view name) { return lower_case(with_single_blanks(name)); }

/// Takes a date off the end of a line, and gives the end of that day in UTC.
std::optional<WallTime> take_last_day(std::string_view& line) {
  const std::vector<std::string_view> pieces = split(line);
  if (pieces.size() < 2) return std::nullopt;
  const std::string last(pieces.back()), before = lower_case(pieces[pieces.size() - 2]);
  const bool is_announced = before == "until" || before == "till" || before == "expires";
  const std::optional<WallTime> day = parse_rfc3339(last + "T00:00:00Z");
  const bool looks_like_date = last.size() == 10 && last.find_first_not_of("0123456789-./") == last.npos &&
                               std::ranges::count_if(last, ::isdigit) == 8;
  if (!day && (is_announced || looks_like_date))
    throw InputError(fmt::format("'{}' is not a date", fit_width(printable(last), 40)),
                     "write such as 'until 2027-01-31'");
  if (!day) return std::nullopt;
  line = trim(
      line.substr(0, static_cast<std::size_t>(pieces[pieces.size() - (is_announced ? 2 : 1)].data() - line.data())));
  return *day + std::chrono::days(1);
}

/// Of a cable that was pasted from a report, the first end is enough.
std::string tidy_entry(std::string_view line) { return with_single_blanks(line.substr(0, line.find("<->"))); }

}  // namespace

IgnoreList::IgnoreList(std::string_view text, std::string_view name) {
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    try {
      if (!without_comment(line).empty()) add(without_comment(line));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} line {}: {}", name, number, error.what()));
    }
  });
}

void IgnoreList::add(std::string_view line) {
  const std::optional<WallTime> end = take_last_day(line);
  const std::string tidied = tidy_entry(line);
  std::vector<std::string_view> pieces = split(tidied, " ");
  if (pieces.empty()) throw InputError("no check is named", "'ibdoctor checks' lists them");
  std::string_view names = pieces.front();
  if (names.ends_with(':')) names.remove_suffix(1);
  const std::vector<Check> checks = parse_check_names(names);
  const std::string where = printable(join({pieces.begin() + 1, pieces.end()}, " "));
  const NameAndPort parts = split_port(where);
  const bool names_port = pieces.size() >= 3 && lower_case(pieces[pieces.size() - 2]) == "port";
  if ((names_port && (!parts.has_port() || pieces.size() == 3)) || (parts.has_port() && parts.name.empty())) {
    throw InputError("a port is written as in 'link-errors leaf01 port 3'");
  }
  const std::string port = parts.port ? std::to_string(*parts.port) : parts.label.value_or("");
  const std::string place = place_key(parts.name);
  std::vector<std::string> places{place == "*" ? "" : place};
  if (const auto guid = parse_guid(place); guid && place.size() > 8 && to_string(*guid) != place) {
    places.push_back(to_string(*guid));
  }
  if (place.find_first_of("[,") != place.npos && place.find_first_of(" ;") == place.npos) {
    places = jobs::expand_host_list(place);
  }
  places_named_ += checks.size() * places.size();
  if (places_named_ > jobs::kMostHosts)
    throw InputError(fmt::format("past the limit of {} places", with_commas(jobs::kMostHosts)));
  for (const Check check : checks) {
    for (const std::string& each : places) entries_.emplace(std::tuple(check, each, port), lines_.size());
  }
  const std::string kept = printable(tidied);
  lines_.push_back({without_comment(kept) == kept ? kept : '"' + kept + '"', end});
}

bool IgnoreList::Line::has_expired() const { return end && system_clock().wall() >= *end; }

std::vector<std::string> IgnoreList::lines() const {
  std::vector<std::string> texts;
  for (const Line& line : lines_) {
    if (!line.has_expired()) texts.push_back(line.text);
  }
  return texts;
}

std::vector<std::size_t> IgnoreList::lines_accepting(const Fault& fault, const std::string& machine) const {
  std::vector<std::size_t> lines;
  if (entries_.empty()) return lines;
  const auto add_lines = [&](const std::string& key, const std::string& port) {
    const auto [first, end] = entries_.equal_range({fault.check, key, port});
    for (auto entry = first; entry != end; ++entry) {
      if (!lines_[entry->second].has_expired()) lines.push_back(entry->second);
    }
  };
  const auto add_place = [&](const Place& place) {
    const std::string guid = place.node ? to_string(place.node->guid) : "";
    const std::string short_host(jobs::short_host_name(place.host));
    std::vector<std::string> ports = spellings_of_label(place.label);
    if (place.port) ports.push_back(std::to_string(*place.port));
    for (const std::string& name : {place.name, place.brief, place.host, short_host, guid}) {
      if (!name.empty()) add_lines(place_key(name), "");
      for (const std::string& port : ports) add_lines(place_key(name), port);
    }
  };
  add_lines("", "");
  add_place(fault.place);
  if (fault.peer) add_place(*fault.peer);
  add_place({.port = fault.place.port, .host = machine});
  return lines;
}

bool IgnoreList::accepts(const Fault& fault, const std::string& machine) const {
  return !lines_accepting(fault, machine).empty();
}

void IgnoreList::apply(Faults& faults, Diagnosis& diagnosis, const std::string& machine) const {
  std::vector<bool> is_idle(lines_.size());
  for (const auto& [entry, line] : entries_) {
    if (std::ranges::count(diagnosis.checks_run, std::get<Check>(entry)) > 0) is_idle[line] = true;
  }
  diagnosis.accepted = std::erase_if(faults, [&](const Fault& fault) {
    const std::vector<std::size_t> lines = lines_accepting(fault, machine);
    for (const std::size_t line : lines) is_idle[line] = false;
    return !lines.empty();
  });
  for (std::size_t line = 0; line < lines_.size(); ++line) {
    if (is_idle[line])
      (lines_[line].has_expired() ? diagnosis.expired_ignore_lines : diagnosis.unused_ignore_lines)
          .push_back(lines_[line].text);
  }
}

bool CheckRules::chooses(Check check) const {
  return (only.empty() || std::ranges::count(only, check) > 0) && std::ranges::count(skip, check) == 0;
}

bool CheckRules::admit(Check check, std::optional<Skipped> lack, Diagnosis& diagnosis) const {
  if (!chooses(check)) lack = {SkipCause::not_chosen, "left out by --skip or --only"};
  lack ? diagnosis.skipped.push_back({lack->cause, lack->detail, check}) : diagnosis.checks_run.push_back(check);
  return !lack;
}

std::vector<Check> parse_check_names(std::string_view list) {
  std::vector<Check> names;
  for (const std::string_view given : split(list, ", \t")) {
    std::string name = lower_case(given);
    std::ranges::replace(name, '_', '-');
    const Check check = from_word<Check>(name).value_or(Check::other);
    if (check == Check::other) {
      throw InputError(fmt::format("there is no check '{}'", fit_width(printable(given), 60)),
                       "'ibdoctor checks' lists them");
    }
    names.push_back(check);
  }
  if (names.empty()) throw InputError("no check is named", "'ibdoctor checks' lists them");
  return names;
}

}  // namespace fabric_inspect::checks
