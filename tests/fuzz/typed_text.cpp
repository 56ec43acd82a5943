// What people type, and what batch schedulers print.
#include <algorithm>
#include <set>

#include "base/listener.hpp"
#include "base/text.hpp"
#include "checks/fabric/fabric_checks.hpp"
#include "common/command_line.hpp"
#include "common/moment.hpp"
#include "fuzz/fuzzers.hpp"
#include "fuzz/harness.hpp"
#include "jobs/host_list.hpp"
#include "jobs/slurm.hpp"
#include "launch/probe.hpp"
#include "mad/key_files.hpp"
#include "metrics/families.hpp"
#include "rtt/sizes.hpp"
#include "saved/name_map.hpp"
#include "topology/lookup.hpp"
#include "topology/targets.hpp"

namespace fabric_inspect::fuzz {
namespace {

void compress_and_expand(std::vector<std::string> hosts) {
  hosts.resize(std::min<std::size_t>(hosts.size(), 300));
  allowing_refusal([&] { topology::select_part(small_fabric(), {hosts}); });
  std::erase_if(hosts, std::not_fn(jobs::is_plain_host_name));
  std::vector<std::string> again;
  allowing_refusal([&] { again = jobs::expand_host_list(jobs::compress_host_list(hosts)); });
  require(std::set(again.begin(), again.end()) == std::set(hosts.begin(), hosts.end()), "a list reads back as it was");
}

void read_as_name_map(std::string_view input) {
  for (const auto& [guid, name] : saved::parse_name_map(input, "the map")) require_printable(name);
}

void read_as_ignore_list(std::string_view input) {
  const checks::IgnoreList list(input, "the list");
  list.accepts({.place = {.name = "leaf1"}, .check = checks::Check::link_errors}, "node1");
  std::vector<std::string> again;
  allowing_refusal([&] { again = checks::IgnoreList(join(list.lines(), "\n"), "the saved list").lines(); });
  require(again == list.lines(), "a saved list reads back as it was");
}

void read_as_one_key(std::string_view input) { mad::KeyFiles(as_file(input)).current(); }

void read_as_key_folder(std::string_view input) {
  const std::vector<std::string_view> parts = parts_of(input);
  as_file(parts.size() > 1 ? parts[1] : "", "keys/neighbors");
  mad::KeyFiles(std::filesystem::path(as_file(parts[0], "keys/guid2mkey")).parent_path()).current();
}

void read_values(const std::string& text) {
  const std::string shown = printable(text);
  require(printable(shown) == shown, "printable text stays as it is");
  require(display_width(fit_width(shown, 7)) <= 7, "what is cut to a width fits it");
  require(!natural_less(text, text) && !(natural_less(text, shown) && natural_less(shown, text)), "order is strict");

  if (const auto time = parse_rfc3339(text)) require(parse_rfc3339(to_rfc3339(*time)) == time, "a time reads back");
  if (const auto guid = parse_guid(text)) require(parse_guid(to_string(*guid)) == guid, "a GUID reads back");
  if (const auto rate = parse_link_rate(text)) require(parse_link_rate(to_string(*rate)) == rate, "a rate reads back");
  if (const auto version = parse_firmware_version(text)) {
    require(parse_firmware_version(to_string(*version)) == version, "a version reads back");
  }
}

}  // namespace

void host_list(std::string_view input) {
  allowing_refusal([&] { jobs::parse_squeue(input); });
  allowing_refusal([&] { jobs::parse_sacct(input); });
  allowing_refusal([&] { jobs::parse_allocated_hosts(input); });
  allowing_refusal([&] { compress_and_expand(jobs::expand_host_list(input)); });
  compress_and_expand(jobs::parse_host_file(input, "the host file"));
}

/// Every input goes to each reader, and is refused only if all refuse it.
void site_lists(std::string_view input) {
  bool is_read = false;
  for (const auto read : {read_as_name_map, read_as_ignore_list, read_as_one_key, read_as_key_folder}) {
    allowing_refusal([&] {
      read(input);
      is_read = true;
    });
  }
  if (!is_read) throw InputError("it is no list of any kind");
}

/// As the value of every option that has a syntax.
void arguments(std::string_view input) {
  const std::string text(input.substr(0, input.find('\0')));
  const WallTime now = parse_rfc3339("2026-03-01T03:10:00Z").value();
  read_values(text);
  allowing_refusal([&] { from_seconds(cli::parse_seconds(text, 0, 1e6)); });
  allowing_refusal([&] { cli::parse_whole_number(text, 1, 65'535); });
  allowing_refusal([&] { parse_endpoint(text); });
  allowing_refusal([&] { metrics::parse_counter_choice(text); });
  allowing_refusal([&] { rtt::parse_sizes(text); });
  allowing_refusal([&] { checks::parse_check_names(text); });
  allowing_refusal([&] { cli::parse_moment(text, {now - std::chrono::days(3), now}, now); });
  allowing_refusal([&] { topology::select_part(small_fabric(), {.rail = text}); });
  allowing_refusal([&] { topology::select_part(small_fabric(), {{text}}); });
  allowing_refusal([&] { cli::parse_last_moment(text, {now - std::chrono::days(3), now}, now); });
  allowing_refusal([&] { launch::parse_probe_order(text); });
  allowing_refusal([&] { topology::look_up_or_throw(small_fabric(), text); });
  allowing_refusal([&] { topology::find_targets(small_fabric(), {&text, 1}); });
}

}  // namespace fabric_inspect::fuzz
