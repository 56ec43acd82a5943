// Every scheduler's host file is a list of entries, each a name with decorations, so one reader serves them all.
#include <fmt/format.h>

#include <unordered_set>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::jobs {
namespace {

constexpr std::size_t kLargestHostFile = 256 * kMebibyte;  // a node file has a line for every core

/// A count of slots, or a list of cores.
bool is_slot_count(std::string_view text) { return text.find_first_not_of("0123456789,-") == std::string_view::npos; }

/// Its colons part no entries.
bool is_gid(std::string_view text) {
  return text.find_first_not_of("0123456789abcdefABCDEF:.") == std::string_view::npos &&
         (text.find("::") != std::string_view::npos ||
          (text.starts_with("fe80:") && std::ranges::count(text, ':') == 7));
}

/// "NODE SLOTS QUEUE BINDING". LSF's "NODE SLOTS NODE SLOTS" ends in a count instead.
bool is_grid_engine_line(const std::vector<std::string_view>& words) {
  if (words.size() < 3 || words.size() > 4 || !is_slot_count(words[1])) return false;
  return words[2].find('@') != std::string_view::npos || (words.size() == 4 && !is_slot_count(words[3]));
}

bool is_torque_attribute(std::string_view attribute) {
  return std::ranges::count(words("np", "gpus", "mics", "num_node_boards"), attribute.substr(0, attribute.find('='))) >
         0;
}

/// The hosts of "n1/0-3+n2/0*8", "(n1:ncpus=8)+(n2:ncpus=8)", "4*n1:2*n2", "user@n1" or "n1:4,n2:4".
std::vector<std::string_view> undecorated_hosts(std::string_view entries) {
  std::vector<std::string_view> hosts;
  for (std::string_view entry : split(entries, "+():;\"'")) {
    entry = entry.substr(0, entry.find('/'));
    if (const std::size_t star = entry.find('*'); star != std::string_view::npos) {
      entry = is_slot_count(entry.substr(0, star)) ? entry.substr(star + 1) : entry.substr(0, star);
    }
    if (entry.data() > entries.data() && entry.data()[-1] == ':') {
      if (entry.find('=') != std::string_view::npos) continue;
      if (is_slot_count(entry.substr(0, entry.find(',')))) entry.remove_prefix(std::min(entry.find(','), entry.size()));
    }
    hosts.push_back(entry.substr(entry.find('@') + 1));
  }
  return hosts;
}

/// The value of exec_host in the output of "qstat -f", which breaks it anywhere and goes on after a tab.
std::optional<std::string> exec_host_value(std::string_view text) {
  const std::size_t key = text.find("exec_host");
  if (key == std::string_view::npos) return std::nullopt;
  const std::string_view rest = trim(text.substr(key + std::string_view("exec_host").size()));
  if (!rest.starts_with('=')) return std::nullopt;
  std::string value;
  bool ended = false;
  for_each_line(rest.substr(1), [&](std::string_view line, std::size_t) {
    ended = ended || line.find('=') != std::string_view::npos;
    if (!ended) value += trim(line);
  });
  return value;
}

class HostFileReader {
 public:
  void read_line(std::string_view line) {
    line = trim(line.substr(0, line.find('#')));
    if (line == previous_line_) return;
    previous_line_ = line;
    std::vector<std::string_view> words = split(line);
    if (is_grid_engine_line(words)) words.resize(1);
    bool lists_properties = false;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view next = i + 1 < words.size() ? words[i + 1] : "";
      if (i > 0 && (words[i].find('=') != std::string_view::npos || next.starts_with('='))) {
        lists_properties |= is_torque_attribute(words[i]);
        continue;
      }
      // TORQUE's "n1 np=8 bigmem" has one host, and "n1 np=8 n2 np=8" two.
      const bool is_property = lists_properties && !next.starts_with("np=");
      if (i > 0 && (is_slot_count(words[i]) || words[i - 1].ends_with('=') || is_property)) continue;
      if (is_gid(words[i])) {
        add_name(printable(words[i]));
        continue;
      }
      for (const std::string_view pattern : undecorated_hosts(words[i])) add(pattern);
    }
  }

  void add_name(std::string name) {
    if (seen_.insert(name).second) hosts_.push_back(std::move(name));
  }

  std::vector<std::string> take() { return std::move(hosts_); }

 private:
  void add(std::string_view pattern) {
    const bool is_range = pattern.find('[') != std::string_view::npos;
    for (std::string& name : expand_host_list(pattern)) {
      if (!is_plain_host_name(name)) {
        throw InputError(fmt::format("'{}' is not a host name", fit_width(printable(name), 60)),
                         "give a scheduler's host file, as plain text in UTF-8");
      }
      from_ranges_ += is_range ? 1 : 0;
      add_name(std::move(name));
    }
    if (std::max(hosts_.size(), from_ranges_) > kMostHosts) {
      throw InputError(fmt::format("the list is past the limit of {} hosts", with_commas(kMostHosts)));
    }
  }

  std::vector<std::string> hosts_;
  std::unordered_set<std::string> seen_;
  std::size_t from_ranges_ = 0;
  std::string_view previous_line_;
};

}  // namespace

std::vector<std::string> parse_host_file(std::string_view text, std::string_view name) {
  const std::optional<std::string> exec_host = exec_host_value(text);
  HostFileReader reader;
  for_each_line(exec_host ? *exec_host : text, [&](std::string_view line, std::size_t number) {
    try {
      reader.read_line(line);
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}, {}: {}", name, exec_host ? "exec_host" : fmt::format("line {}", number), error.what()));
    }
  });
  return reader.take();
}

std::vector<std::string> read_host_list(const std::string& argument) {
  if (argument.starts_with('@')) {
    const std::string path = argument.substr(1);
    std::vector<std::string> hosts = parse_host_file(read_text_file(path, kLargestHostFile), input_name(path));
    if (hosts.empty()) throw InputError(fmt::format("{} names no host", input_name(path)));
    return hosts;
  }
  HostFileReader reader;
  for (const std::string& name : expand_host_list(argument)) reader.add_name(printable(name));
  std::vector<std::string> hosts = reader.take();
  if (hosts.empty()) throw InputError("the host list is empty", "write a list such as node[01-16,20], or @FILE");
  return hosts;
}

}  // namespace fabric_inspect::jobs
