#include "checks/host/host_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.hpp"

namespace fabric_inspect::checks {
namespace {

/// The hosts that have each value of one thing, with the adapters that have it, if it is theirs. The empty value is
/// that they lack it.
using HostsByValue = std::map<std::string, std::map<std::string, std::set<std::string>>>;

/// Blames all but those with the most common value. Of equals, the newest counts as right.
void blame_the_odd(const HostsByValue& values, std::string_view thing, std::string_view remedy, Faults& faults) {
  if (values.size() < 2) return;
  const auto& [usual, most] = *std::ranges::max_element(values, [](const auto& a, const auto& b) {
    return a.second.size() != b.second.size() ? a.second.size() < b.second.size() : natural_less(a.first, b.first);
  });
  std::vector<std::string> all, sound;  // a host can have both the usual value and another
  for (const auto& [host, adapters] : most) {
    all.push_back(host);
    const auto has_other = [&, &name = host, &right = usual](const auto& each) {
      return each.first != right && each.second.contains(name);
    };
    if (std::ranges::none_of(values, has_other)) sound.push_back(host);
  }
  const std::string others = sound.empty()        ? "other adapters have"
                             : sound.size() == 1  ? sound.front() + " has"
                             : values.size() == 2 ? fmt::format("the other {} have", with_commas(sound.size()))
                                                  : fmt::format("{} others have", with_commas(sound.size()));
  const std::string evidence =
      fmt::format("{}: {}", usual.empty() ? "none" : usual, list_names(sound.empty() ? all : sound));
  for (const auto& [value, hosts] : values) {
    if (value == usual) continue;
    const std::string what = value.empty() ? fmt::format("no {}", thing) : fmt::format("{} {}", thing, value);
    const std::string contrast = fmt::format(", {} {}", others, usual.empty() ? "none" : usual);
    for (const auto& [host, adapters] : hosts) {
      const std::string where = adapters.empty() ? "" : " on " + list_names({adapters.begin(), adapters.end()});
      faults.push_back({.summary = fmt::format("{} has {}{}{}", host, what, where, contrast),
                        .evidence = adapters.empty() ? evidence : fmt::format("{}{}; {}", host, where, evidence),
                        .remedy = std::string(remedy),
                        .kind = {.many = fmt::format("hosts have {}{}", what, contrast), .has_one_cause = true},
                        .place = {.name = host, .host = host}});
    }
  }
}

Faults check_software_differs(std::span<const HostReport> reports) {
  Faults faults;
  for (const host::SoftwarePart& part : host::kSoftwareParts) {
    HostsByValue values;
    for (const HostReport& report : reports)
      values[(report.software.*part.version).value_or("")].try_emplace(report.host);
    blame_the_odd(values, part.name, "install or load the same version on every host", faults);
  }
  return faults;
}

Faults check_firmware_differs(std::span<const HostReport> reports) {
  std::map<std::string, HostsByValue> boards;
  for (const HostReport& report : reports) {
    for (const host::LocalAdapter& adapter : report.adapters) {
      if (adapter.board_id && adapter.firmware_version)
        boards[*adapter.board_id][*adapter.firmware_version][report.host].insert(adapter.name);
    }
  }
  Faults faults;
  for (const auto& [psid, versions] : boards) {
    blame_the_odd(versions, psid + " firmware", "bring them to one version; 'ibfw plan' finds the images", faults);
  }
  return faults;
}

Faults check_ports_differ(std::span<const HostReport> reports) {
  HostsByValue values;
  for (const HostReport& report : reports) {
    std::map<std::string, std::vector<std::string>> by_rate;
    for (const host::LocalAdapter& adapter : report.adapters) {
      for (const host::LocalPort& port : adapter.ports) {
        if (!port.is_on_fabric() || port.link.state != PortState::active) continue;
        by_rate[port.link.rate() ? to_string(*port.link.rate()) : "an unknown rate"].push_back(
            port.number == 1 ? adapter.name : fmt::format("{}:{}", adapter.name, port.number));
      }
    }
    std::vector<std::string> groups;
    groups.reserve(by_rate.size());
    for (const auto& [rate, names] : by_rate) groups.push_back(fmt::format("{} at {}", list_names(names), rate));
    values[join(groups, " and ")].try_emplace(report.host);
  }
  Faults faults;
  blame_the_odd(values, "active ports", "a job that names its adapters needs the same ones on every host", faults);
  return faults;
}

Faults check_limits_differ(std::span<const HostReport> reports) {
  HostsByValue values;
  for (const HostReport& report : reports) {
    if (report.locked_memory) values[*report.locked_memory].try_emplace(report.host);
  }
  Faults faults;
  blame_the_odd(values, "a locked-memory limit of", "set the same limit on every host, best unlimited", faults);
  return faults;
}

/// Each once for each host, however many of its tasks reported it.
Faults own_faults(std::span<const HostReport> reports, const CheckRules& rules) {
  Faults faults;
  std::set<std::pair<std::string, std::string>> seen;
  for (const HostReport& report : reports) {
    for (Fault fault : report.faults) {
      if (fault.severity == Severity::note || !rules.chooses(fault.check)) continue;
      if (!seen.emplace(report.host, fault.summary).second) continue;
      fault.kind = {.many = fmt::format("hosts say \"{}\"", fault.summary), .has_one_cause = true};
      fault.summary = fmt::format("{}: {}", report.host, fault.summary);
      fault.place.host = report.host;
      faults.push_back(std::move(fault));
    }
  }
  return faults;
}

}  // namespace

std::span<const ComparisonCheck> comparison_checks() {
  static constexpr auto kChecks = std::to_array<ComparisonCheck>({
      {Check::software_differs, "another kernel, driver, rdma-core, UCX, MPI or scheduler", check_software_differs},
      {Check::firmware_differs, "other firmware on the same board", check_firmware_differs},
      {Check::ports_differ, "other active ports, or other rates", check_ports_differ},
      {Check::limits_differ, "another limit on locked memory", check_limits_differ},
  });
  return kChecks;
}

Diagnosis compare_hosts(std::span<const HostReport> reports, const CheckRules& rules, std::vector<std::string> unseen) {
  Diagnosis diagnosis{.unseen = std::move(unseen)};
  if (count_hosts(reports) < 2) diagnosis.unseen.emplace_back("a second host to compare with");
  std::map<std::string_view, std::vector<std::string>> unseen_by_hosts;
  for (const HostReport& report : reports) {
    for (const std::string& line : report.unseen) unseen_by_hosts[line].push_back(report.host);
  }
  for (const auto& [line, hosts] : unseen_by_hosts)
    diagnosis.unseen.push_back(fmt::format("on {}, {}", list_names(hosts), line));
  Faults faults = own_faults(reports, rules);
  // A host that has found a fault in itself differs because of it.
  std::set<std::pair<Check, std::string>> explained;
  for (const Fault& fault : faults) {
    if (fault.check == Check::locked_memory) explained.emplace(Check::limits_differ, fault.place.host);
    if (fault.check >= Check::host_adapter && fault.check <= Check::host_rate)
      explained.emplace(Check::ports_differ, fault.place.host);
  }
  for (const ComparisonCheck& check : comparison_checks()) {
    if (rules.admit(check.check, std::nullopt, diagnosis)) add_faults(faults, check.run(reports), check.check);
  }
  std::erase_if(faults, [&](const Fault& fault) { return explained.contains({fault.check, fault.place.host}); });
  rules.ignore.apply(faults, diagnosis);
  diagnosis.findings = gather_findings(std::move(faults));
  diagnosis.conclude(Verdict::host);
  return diagnosis;
}

std::size_t count_hosts(std::span<const HostReport> reports) {
  std::set<std::string_view> hosts;
  for (const HostReport& report : reports) hosts.insert(report.host);
  return hosts.size();
}

}  // namespace fabric_inspect::checks
