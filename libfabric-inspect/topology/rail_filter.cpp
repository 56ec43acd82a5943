#include "topology/rail_filter.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::topology {
namespace {

constexpr std::size_t kMostRailPatterns = 1000;

bool is_match(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

/// Shell patterns. A bracket with a list or range of numbers counts as in a host list, so "[8-11]" is four adapters.
std::vector<std::string> rail_patterns(std::string_view rail) {
  std::vector<std::string> patterns;
  while (!rail.empty()) {
    std::size_t size = 0;
    for (bool inside = false; size < rail.size() && (inside || rail[size] != ','); ++size) {
      inside = rail[size] == '[' || (inside && rail[size] != ']');
    }
    const std::string_view pattern = trim(rail.substr(0, size));
    rail.remove_prefix(std::min(size + 1, rail.size()));
    std::vector<std::string> expanded{std::string(pattern)};
    if (pattern.find_first_of(",-", pattern.find('[')) < pattern.find(']') && split(pattern).size() == 1) {
      try {
        expanded = jobs::expand_host_list(pattern);
      } catch (const InputError&) {  // such as "[a-c]", which is the shell's
      }
    }
    patterns.insert(patterns.end(), expanded.begin(), expanded.end());
    if (patterns.size() > kMostRailPatterns) {
      throw InputError(fmt::format("--rail is past the limit of {} names", with_commas(kMostRailPatterns)));
    }
  }
  return patterns;
}

}  // namespace

RailFilter::RailFilter(const std::optional<std::string>& rail) {
  if (rail) patterns_ = rail_patterns(*rail);
}

bool RailFilter::passes(const Node& adapter) {
  if (!patterns_) return true;
  const std::string name = adapter.label();
  const std::size_t blank = name.find(' ');
  const std::string device(blank == std::string::npos ? "" : trim(std::string_view(name).substr(blank)));
  const auto [verdict, is_new] = by_device_.try_emplace(device);
  const auto passes_as = [&](const std::string& each) {
    if (matches(each)) passed_.insert(each);
    return passed_.contains(each);
  };
  if (is_new) {
    const bool as_whole = passes_as(device);
    verdict->second = passes_as(device.substr(0, device.find(' '))) || as_whole;
  }
  return passes_as(name) || verdict->second;
}

std::vector<std::string> RailFilter::unmatched() const {
  std::vector<std::string> left = patterns_.value_or(std::vector<std::string>{});
  std::erase_if(left, [&](const std::string& pattern) {
    return pattern.empty() ||
           std::ranges::any_of(passed_, [&](const std::string& name) { return is_match(pattern, name); });
  });
  return left;
}

std::string RailFilter::devices_seen() const {
  std::vector<std::string> names;
  for (const auto& [device, passed] : by_device_) {
    if (jobs::is_plain_host_name(device)) names.push_back(device);
  }
  return std::string(fit_width(jobs::compress_host_list(names), 200));
}

bool RailFilter::matches(const std::string& name) const {
  return !patterns_ ||
         std::ranges::any_of(*patterns_, [&](const std::string& pattern) { return is_match(pattern, name); });
}

}  // namespace fabric_inspect::topology
