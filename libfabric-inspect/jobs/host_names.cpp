#include <algorithm>

#include "base/text.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::jobs {
namespace {

bool is_numeric_address(std::string_view name) {
  return name.find_first_not_of("0123456789.") == std::string_view::npos;
}

/// "n1" and "n1.a", for "n1.a.org".
std::vector<std::string_view> shorter_host_names(std::string_view name) {
  std::vector<std::string_view> names;
  if (is_numeric_address(name) || name.size() > kLongestHostName) return names;
  for (auto dot = name.find('.', 1); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
    names.push_back(name.substr(0, dot));
  }
  return names;
}

}  // namespace

bool is_plain_host_name(std::string_view name) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' || c == '-' ||
           c == '_';
  };
  return !name.empty() && name[0] != '-' && std::ranges::all_of(name, is_plain);
}

std::string_view short_host_name(std::string_view name) {
  return is_numeric_address(name) ? name : name.substr(0, name.find('.', 1));
}

bool same_host(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  const bool ends_at_label = a.size() == b.size() || (!a.empty() && b[a.size()] == '.' && !is_numeric_address(b));
  return ends_at_label && contains_ignoring_case(b.substr(0, a.size()), a);
}

HostIndex::HostIndex(const std::vector<std::string>& names) {
  for (std::size_t place = 0; place < names.size(); ++place) add(names[place], place);
}

void HostIndex::add(std::string_view name, std::size_t value) {
  const std::string key = lower_case(name);
  by_name_[key].push_back(value);
  for (const std::string_view shorter : shorter_host_names(key))
    by_shorter_name_[std::string(shorter)].push_back(value);
}

std::vector<std::size_t> HostIndex::find(std::string_view name) const {
  std::vector<std::size_t> values;
  const auto collect = [&](const auto& map, const std::string& key) {
    if (const auto found = map.find(key); found != map.end()) {
      values.insert(values.end(), found->second.begin(), found->second.end());
    }
  };
  const std::string key = lower_case(name);
  collect(by_name_, key);
  collect(by_shorter_name_, key);
  for (const std::string_view shorter : shorter_host_names(key)) collect(by_name_, std::string(shorter));
  std::ranges::sort(values);
  return values;
}

bool HostIndex::contains(std::string_view name) const {
  const std::string key = lower_case(name);
  const auto is_listed = [&](std::string_view shorter) { return by_name_.contains(std::string(shorter)); };
  return is_listed(key) || by_shorter_name_.contains(key) || std::ranges::any_of(shorter_host_names(key), is_listed);
}

}  // namespace fabric_inspect::jobs
