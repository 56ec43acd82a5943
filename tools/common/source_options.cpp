#include "common/source_options.hpp"

#include <filesystem>
#include <unordered_set>

#include "base/error.hpp"
#include "common/capture_option.hpp"
#include "common/fabric_file.hpp"
#include "common/run.hpp"
#include "jobs/host_list.hpp"
#include "model/partition.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::cli {
namespace {

/// Given again, it adds hosts.
Parser host_lists(std::vector<std::string>& into) {
  return [&into](const std::string& given) {
    std::error_code ignored;
    if (given.find_first_of("./") != std::string::npos && std::filesystem::is_regular_file(given, ignored)) {
      warn("--hosts: '" + given + "' is taken as a host's name; for the hosts in that file, write @" + given);
    }
    const std::unordered_set<std::string> earlier(into.begin(), into.end());
    for (std::string& host : jobs::read_host_list(given)) {
      if (!earlier.contains(host)) into.push_back(std::move(host));
    }
  };
}

}  // namespace

PartitionKey parse_pkey_option(const std::string& given) {
  if (const auto key = parse_partition_key(given)) return *key;
  throw InputError("'" + given + "' is not a partition's key", "write it in hexadecimal, as in 0x8001");
}

Option add_source_options(Command& command, source::SourceOptions& into, std::function<bool()> judges_no_fabric) {
  const std::string heading = "Fabric";
  add_fabric_option(command, std::move(judges_no_fabric)).group(heading);
  const Parser demo_hosts = [&into](const std::string& given) {
    into.demo = true;
    if (!given.empty()) number(into.demo_hosts, 2, sim::kMostFatTreeHosts)(given);
  };
  const Parser partition = [&into](const std::string& given) { into.partition = parse_pkey_option(given); };
  const Parser timeout = [&into](const std::string& given) {
    into.limits.retry.timeout = std::chrono::milliseconds(parse_whole_number(given, 1, 60'000));
  };

  const Parser saved_fabric = [&into](const std::string& given) {
    if (into.from) warn("--from is given twice: '" + given + "' is read, and '" + *into.from + "' is not");
    into.from = given;
  };

  Option demo =
      command.flag_with_value("--demo", demo_hosts, "A simulated cluster; with =HOSTS, a fat tree").group(heading);
  Option adapter = command.option("-C,--ca", "NAME", text(into.port.adapter), "The local adapter").group(heading);
  Option port = command.option("-P,--port", "N", number(into.port.port, 0, 254), "Its port").group(heading);
  demo.excludes(adapter).excludes(port);
  Option from = command.option("--from", "PATH", saved_fabric, "A snapshot, a dump, or ibdiagnet's folder or archive")
                    .repeatable()
                    .group(heading);
  from.excludes(demo).excludes(adapter).excludes(port);
  command.option("--tables", "PATH", text(into.tables), "Its forwarding tables, from a file or a folder")
      .needs(from)
      .group(heading);
  command
      .option("--hosts", "LIST", host_lists(into.selector.hosts),
              "Only these, and the links between: n[01-16] or @FILE")
      .repeatable()
      .group(heading);
  command.option("--rail", "PATTERN", text(into.selector.rail), "Only adapters with such names: mlx5_[0-3]")
      .group(heading);
  command.option("--node-name-map", "FILE", text(into.name_map), "Names for GUIDs, as infiniband-diags takes them")
      .group(heading);
  command.option("--keys", "PATH", text(into.keys), "OpenSM's key folder, or a file with the M_Key").group(heading);
  command.option("--pkey", "KEY", partition, "The partition for counters and firmware").group(heading);
  add_capture_options(command, into, heading).excludes(from);
  command.option("-t,--timeout", "MS", timeout, "How long to wait for each try (500)").group(heading);
  command.option("--retries", "N", number(into.limits.retry.retries, 0, 20), "Further tries (2)").group("");
  command.option("--smp-window", "N", number(into.limits.smp_window, 1, 256), "Most SMPs in flight (16)").group("");
  command.option("--gmp-window", "N", number(into.limits.gmp_window, 1, 1024), "Most GMPs in flight (128)").group("");
  return from;
}

}  // namespace fabric_inspect::cli
