#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/table.hpp"
#include "firmware/burn/burn_json.hpp"
#include "firmware/groups.hpp"
#include "host/local_firmware.hpp"
#include "ibfw/device_list.hpp"
#include "ibfw/devices.hpp"

namespace fabric_inspect::cli {
namespace {

Devices local_devices(const FirmwareOptions& options) {
  if (options.source.from || options.source.demo || !options.source.selector.selects_all() || options.switches) {
    throw InputError("--local reads this host's adapters, and takes no --from, --demo, --hosts, --rail or --switches");
  }
  std::vector<host::LocalAdapter> adapters = host::read_local_adapters(options.sysfs);
  const auto& wanted = options.source.port.adapter;
  std::erase_if(adapters, [&](const host::LocalAdapter& adapter) { return wanted && adapter.name != *wanted; });
  Devices devices{.fabric = host::local_firmware(adapters)};
  if (devices.fabric.nodes.empty()) {
    throw AccessError(fmt::format("{}/class/infiniband shows no adapter{}", options.sysfs, wanted ? " " + *wanted : ""),
                      "check that its driver, such as mlx5_ib, is loaded");
  }
  devices.chosen.resize(devices.fabric.nodes.size());
  std::iota(devices.chosen.begin(), devices.chosen.end(), 0);
  return devices;
}

bool is_unanswered(const Node& node) { return !node.firmware && is_lack(firmware::why_no_firmware(node).cause); }

std::optional<std::string> uptime_of(const Node& node) {
  const auto seconds = node.firmware ? node.firmware->uptime_seconds : std::nullopt;
  return seconds ? std::optional(describe_duration(std::chrono::seconds(*seconds))) : std::nullopt;
}

Cell psid_cell(const std::string& psid) { return psid.empty() ? Cell(std::nullopt) : Cell(psid); }

/// What a group's devices are compared with: the version that is expected of them, or else the usual one.
struct Standard {
  FirmwareVersion version;
  bool is_expected = false;
};

std::optional<Standard> standard_of(const firmware::FirmwareGroup& group, const FirmwareOptions& options) {
  for (const firmware::Expectation& expected : options.expectations) {
    if (expected.covers(group.psid)) return Standard{expected.version, true};
  }
  return group.is_mixed() ? std::optional(Standard{group.versions.front().version}) : std::nullopt;
}

Cell verdict_cell(FirmwareVersion version, const std::optional<Standard>& standard) {
  if (!standard) return "";
  if (version == standard->version) return standard->is_expected ? Cell("as expected", Tone::good) : Cell("");
  const std::string side = is_newer(version, standard->version) ? "newer" : "older";
  return Cell(standard->is_expected ? side + " than expected" : "odd: " + side, Tone::warning);
}

/// One list may serve a whole site, so a PSID that is absent is only a warning. Where all are, nothing was checked.
void report_absent_psids(std::span<const firmware::ExpectationResult> results,
                         std::span<const firmware::FirmwareGroup> groups, bool is_complete) {
  std::vector<std::string> absent, present;
  for (const firmware::ExpectationResult& result : results) {
    if (!result.has_devices()) absent.push_back(result.expected.psid);
  }
  if (absent.empty()) return;
  const std::string problem = "--expect: no device has PSID " + join(absent, " or ");
  if (absent.size() < results.size() || !is_complete) return warn(problem);
  for (const firmware::FirmwareGroup& group : groups) {
    if (!group.psid.empty()) present.push_back(group.psid);
  }
  sort_unique(present);
  throw InputError(problem, "the devices have " + (present.empty() ? "none" : join(present)));
}

class FirmwareReport {
 public:
  FirmwareReport(std::ostream& out, const Devices& devices, const std::vector<firmware::FirmwareGroup>& groups,
                 const FirmwareOptions& options)
      : out_(out), nodes_(devices.fabric.nodes), chosen_(devices.chosen), groups_(groups), options_(options) {}

  void print_groups() {
    Table table({{"Model"}, {"PSID"}, {"Version"}, {"Date"}, {"Devices", Align::right}, {"Uptime"}, {""}});
    for (const firmware::FirmwareGroup& group : groups_) {
      for (const firmware::VersionShare& share : group.versions) {
        table.add_row({group.model, psid_cell(group.psid), share.version, nodes_[share.nodes.front()].firmware->date,
                       with_commas(share.nodes.size()), uptime_range(share.nodes),
                       verdict_cell(share.version, standard_of(group, options_))});
      }
    }
    if (table.empty()) return;
    begin_paragraph();
    table.print(out_);
  }

  void print_every_device() {
    std::vector<NodeIndex> order = chosen_;
    std::ranges::stable_sort(order, natural_less, [&](NodeIndex node) { return nodes_[node].label(); });
    Table table({{"Name"}, {"GUID"}, {"LID", Align::right}, {"Model"}, {"PSID"}, {"Version"}, {"Date"}, {"Uptime"}});
    for (const NodeIndex index : order) {
      const Node& node = nodes_[index];
      const Firmware firmware = node.firmware.value_or(Firmware{});
      const Cell version = node.firmware ? Cell(firmware.version) : is_unanswered(node) ? "unknown" : "unsupported";
      table.add_row({node.label(), raw(node.id.guid) != 0 ? Cell(node.id) : std::nullopt, node.lid(), node.model(),
                     psid_cell(firmware.psid), version, firmware.date, uptime_of(node)});
    }
    begin_paragraph();
    table.print(out_);
  }

  void print_odd_ones(bool in_full) {
    for (const firmware::FirmwareGroup& group : groups_) {
      const auto standard = standard_of(group, options_);
      for (const firmware::VersionShare& share : group.versions) {
        if (!standard || share.version == standard->version) continue;
        const std::string board = fmt::format("{} {} at {}", group.model, group.psid, to_string(share.version));
        const std::string heading =
            standard->is_expected
                ? fmt::format("Unexpected: {}, {} than the expected {}", board,
                              is_newer(share.version, standard->version) ? "newer" : "older",
                              to_string(standard->version))
                : fmt::format("Mixed: {}, against {} at {}", board, with_commas(group.versions.front().nodes.size()),
                              to_string(standard->version));
        print_list(heading, share.nodes, in_full);
      }
    }
  }

  void print_unknown(bool in_full) {
    std::map<std::pair<bool, std::string>, std::vector<NodeIndex>> by_cause;
    for (const NodeIndex index : chosen_) {
      const Node& node = nodes_[index];
      if (!node.firmware) by_cause[{!is_unanswered(node), firmware::why_no_firmware(node).detail}].push_back(index);
    }
    for (const auto& [cause, members] : by_cause) {
      print_list(fmt::format("{} ({}): {}", cause.first ? "Unsupported" : "Unknown", with_commas(members.size()),
                             cause.second),
                 members, in_full);
    }
  }

 private:
  std::optional<std::string> uptime_range(const std::vector<NodeIndex>& members) const {
    const auto [least, most] =
        std::ranges::minmax(members, {}, [&](NodeIndex node) { return nodes_[node].firmware->uptime_seconds; });
    const auto shortest = uptime_of(nodes_[least]), longest = uptime_of(nodes_[most]);
    return shortest && shortest != longest ? *shortest + " to " + *longest : longest;
  }

  void print_list(const std::string& heading, const std::vector<NodeIndex>& members, bool in_full) {
    std::vector<ListedDevice> listed;
    for (const NodeIndex index : members) {
      const Node& node = nodes_[index];
      listed.push_back({node.id, node.label(), std::optional<std::string>(node.host()), node.lid()});
    }
    begin_paragraph();
    out_ << paint(heading, Tone::warning) << '\n';
    print_device_list(out_, listed, in_full);
  }

  void begin_paragraph() {
    if (std::exchange(has_begun_, true)) out_ << '\n';
  }

  std::ostream& out_;
  const std::vector<Node>& nodes_;
  const std::vector<NodeIndex>& chosen_;
  const std::vector<firmware::FirmwareGroup>& groups_;
  const FirmwareOptions& options_;
  bool has_begun_ = false;
};

}  // namespace

Exit query_firmware(const FirmwareOptions& options) {
  source::Source source(options.source);
  Devices devices = options.local ? local_devices(options) : survey_devices(source, options);
  Fabric& fabric = devices.fabric;
  fabric.gaps = devices.gaps;
  const auto groups = firmware::group_by_firmware(fabric.nodes, devices.chosen);
  const bool is_complete = fabric.gaps.empty() && std::ranges::none_of(devices.chosen, [&](NodeIndex node) {
                             return is_unanswered(fabric.nodes[node]);
                           });
  const auto expectations = firmware::check_expectations(fabric.nodes, devices.chosen, options.expectations);
  report_absent_psids(expectations, groups, is_complete);
  if (options.json) {
    firmware::write_firmware_json(std::cout, fabric, devices.chosen, expectations, is_complete);
  } else {
    FirmwareReport report(std::cout, devices, groups, options);
    const bool lists_all = options.list || options.local || !options.targets.empty();
    if (lists_all) report.print_every_device();
    if (devices.chosen.size() > 1 || !lists_all) report.print_groups();
    report.print_odd_ones(options.list);
    report.print_unknown(options.list);
    std::cout.flush();
    warn_if_simulated(fabric);
  }
  warn_of_gaps(fabric, fabric.gaps);
  if (!is_complete) return Exit::partial;
  const bool is_well = std::ranges::none_of(groups, &firmware::FirmwareGroup::is_mixed) &&
                       std::ranges::all_of(expectations, &firmware::ExpectationResult::is_met);
  return is_well ? Exit::clean : Exit::findings;
}

}  // namespace fabric_inspect::cli
