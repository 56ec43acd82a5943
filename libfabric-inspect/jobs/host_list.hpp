// Lists of hosts, as batch schedulers write them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace fabric_inspect::jobs {

inline constexpr std::size_t kMostHosts = 250'000;
inline constexpr std::size_t kLongestHostName = 255;

/// The names in Slurm's "node[01-02,07],rack[1-2]n[1-4]", in order and with any repeats. Throws InputError, and does so
/// before it expands a range that would pass kMostHosts.
std::vector<std::string> expand_host_list(std::string_view list);

/// Each name once, in order, in a form that every Slurm version reads. A device can call itself anything, so check
/// is_plain_host_name() first where the list goes to a program.
std::string compress_host_list(std::vector<std::string> hosts);

/// Each host once, in order of appearance, from a PBS or TORQUE node file or exec_host string, an Open MPI, MPICH, Grid
/// Engine or LSF host file, LSB_MCPU_HOSTS, or lines of ranges. `name` is what messages call the text.
std::vector<std::string> parse_host_file(std::string_view text, std::string_view name);

/// What a user gave for a list of hosts: ranges, or "@FILE". Each host once, and at least one. Throws InputError.
std::vector<std::string> read_host_list(const std::string& argument);

/// Letters, digits, dots, hyphens and underscores, with no hyphen in front: safe in a shell and in Slurm's files.
bool is_plain_host_name(std::string_view name);

/// Without its domain. A numeric address stays whole.
std::string_view short_host_name(std::string_view name);

/// Whether one name is the other with more of its domain, in any letter case. "n1" is "n1.a.org"; "n1.b.org" is not.
bool same_host(std::string_view a, std::string_view b);

/// Finds names by the rule of same_host(), without comparing each.
class HostIndex {
 public:
  HostIndex() = default;
  /// Each name's value is its place in the list.
  explicit HostIndex(const std::vector<std::string>& names);

  void add(std::string_view name, std::size_t value);
  std::vector<std::size_t> find(std::string_view name) const;
  bool contains(std::string_view name) const;

 private:
  // Keys are in lower case.
  std::unordered_map<std::string, std::vector<std::size_t>> by_name_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_shorter_name_;
};

}  // namespace fabric_inspect::jobs
