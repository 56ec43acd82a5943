#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <sstream>
#include <tuple>

#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/table.hpp"
#include "ibwalk/reports.hpp"
#include "topology/name_numbers.hpp"

namespace fabric_inspect::cli {
namespace {

/// How many there are of each sort.
class Census {
 public:
  void count(const std::string& sort, std::size_t more) {
    total += more;
    counts_[sort] += more;
  }

  /// "256 ConnectX-7, 42 ConnectX-6": the commonest few.
  std::string commonest() const {
    constexpr std::size_t most = 4;
    std::vector<std::pair<std::string, std::size_t>> sorts(counts_.begin(), counts_.end());
    std::ranges::stable_sort(sorts, std::greater{}, [](const auto& sort) { return sort.second; });
    std::vector<std::string> parts;
    std::size_t others = total;
    for (const auto& [sort, count] : sorts) {
      if (parts.size() == most && sorts.size() > most + 1) break;
      parts.push_back(fmt::format("{} {}", with_commas(count), sort));
      others -= count;
    }
    if (others > 0) parts.push_back(counted(others, "other"));
    return join(parts);
  }

  std::size_t total = 0;

 private:
  std::map<std::string, std::size_t> counts_;
};

std::string headline(const Fabric& fabric) {
  std::string text = "Fabric";
  if (fabric.source == Provenance::demo) text = "Simulated fabric";
  if (fabric.source == Provenance::ibnetdiscover) text = "Fabric from an ibnetdiscover dump";
  if (fabric.source == Provenance::ibdiagnet) text = "Fabric from ibdiagnet";
  if (fabric.source == Provenance::subnet_list) text = "Fabric from a subnet list";
  if (fabric.origin) text += ", seen from " + fabric.label(*fabric.origin);
  if (fabric.taken_at) text += " at " + to_rfc3339(*fabric.taken_at);
  return text;
}

/// Counts by key, and has `describe` name only the first of each.
template <class Key>
class Sorts {
 public:
  void count(const Key& key, auto describe) {
    auto& [name, count] = sorts_[key];
    if (count++ == 0) name = describe();
  }

  Census census() const {
    Census census;
    for (const auto& [key, sort] : sorts_) census.count(sort.first, sort.second);
    return census;
  }

 private:
  std::map<Key, std::pair<std::string, std::size_t>> sorts_;
};

std::map<NodeKind, Census> count_nodes(const Fabric& fabric) {
  std::map<NodeKind, Sorts<std::tuple<std::optional<std::uint16_t>, std::uint32_t, bool>>> models;
  for (const Node& node : fabric.nodes) {
    models[node.kind].count({node.device_id, node.vendor_id.value_or(0), node.managed == true}, [&] {
      return node.model().value_or("of unknown model") + (node.managed == true ? " (managed)" : "");
    });
  }
  std::map<NodeKind, Census> nodes;
  for (const auto& [kind, sorts] : models) nodes[kind] = sorts.census();
  return nodes;
}

Census count_cables(const Fabric& fabric) {
  Sorts<std::tuple<std::optional<Width>, std::optional<Speed>, std::string>> rates;
  for (const Link link : fabric.links()) {
    if (fabric.is_internal(link)) continue;
    const ReportedRate rate = fabric.reported_rate(link.a);
    rates.count({rate.width, rate.speed, std::string(rate.written.text())},
                [&] { return rate.empty() ? "of unknown rate" : to_string(rate); });
  }
  return rates.census();
}

void print_counts(std::ostream& out, const Fabric& fabric) {
  std::map<NodeKind, Census> nodes = count_nodes(fabric);
  topology::NameNumbers hosts(fabric.nodes.size());
  std::size_t unnamed = 0;
  for (const Node& node : fabric.nodes) {
    if (const auto host = node.host()) {
      hosts.add(*host);
    } else if (node.kind == NodeKind::adapter) {
      ++unnamed;
    }
  }

  Table table({{}, {"", Align::right}, {}});
  const auto add = [&](const char* what, const Census& census) {
    table.add_row({what, with_commas(census.total), census.commonest()});
  };
  table.add_row({"Hosts", with_commas(hosts.size()),
                 unnamed == 0 ? "" : fmt::format("and {} without a host name", counted(unnamed, "adapter"))});
  add("Adapters", nodes[NodeKind::adapter]);
  add("Switches", nodes[NodeKind::switch_]);
  if (nodes.contains(NodeKind::router)) {
    const auto is_box = [](const Node& node) { return node.kind == NodeKind::router && !node.is_inside_a_switch(); };
    const Census& routers = nodes[NodeKind::router];
    table.add_row({"Routers", with_commas(routers.total),
                   std::ranges::any_of(fabric.nodes, is_box) ? routers.commonest() : "inside switches"});
  }
  if (nodes.contains(NodeKind::aggregation)) {
    table.add_row({"SHARP nodes", with_commas(nodes[NodeKind::aggregation].total), "inside switches"});
  }
  add("Cables", count_cables(fabric));
  table.print(out, 2);
}

/// A heading, and the first few lines under it.
void print_section(std::ostream& out, std::string_view heading, const std::vector<std::string>& lines,
                   std::string_view rest) {
  constexpr std::size_t most = 3;
  out << '\n' << paint(heading, Tone::heading) << '\n';
  const std::size_t shown = lines.size() > most + 1 ? most : lines.size();
  for (std::size_t i = 0; i < shown; ++i) out << "  " << lines[i] << '\n';
  if (shown < lines.size()) out << fmt::format("  and {} more: {}\n", with_commas(lines.size() - shown), rest);
}

std::vector<std::string> describe_managers(const Fabric& fabric) {
  if (!fabric.managers) return {"not in this file or selection"};
  if (fabric.managers->empty()) return {paint(fabric.gaps.empty() ? "none" : "none seen", Tone::bad)};
  std::vector<SubnetManager> managers = *fabric.managers;
  std::ranges::stable_sort(managers, std::greater{}, &SubnetManager::state);
  std::vector<std::string> lines;
  lines.reserve(managers.size());
  for (const auto& [at, state, priority, activity] : managers) {
    lines.push_back(fmt::format("{:<8} {}{}", state ? word(*state) : "silent", fabric.label(at),
                                priority ? fmt::format(", priority {}", *priority) : ""));
  }
  return lines;
}

std::vector<std::string> describe_faults(const checks::Diagnosis& diagnosis) {
  constexpr std::size_t widest = 140;
  std::vector<std::string> lines;
  for (const checks::Finding& finding : diagnosis.findings) {
    if (finding.severity == checks::Severity::note) continue;
    const std::string_view shown = fit_width(finding.summary, widest);
    lines.push_back(paint(fmt::format("{}{}", shown, shown == finding.summary ? "" : "..."),
                          finding.severity == checks::Severity::error ? Tone::bad : Tone::warning));
  }
  return lines;
}

}  // namespace

Tally tally_of(const Fabric& fabric) {
  std::ostringstream counts;
  print_counts(counts, fabric);
  Tally tally{counts.str(), describe_missing_readings(Observation(fabric))};
  for (const Gap& gap : fabric.gaps) tally.unseen.push_back(describe(fabric, gap));
  return tally;
}

void print_summary(std::ostream& out, const Fabric& fabric, const Tally& tally, const checks::Diagnosis& diagnosis) {
  out << paint(headline(fabric), Tone::heading) << "\n\n" << tally.counts;
  print_section(out, "Subnet managers", describe_managers(fabric), "see 'ibwalk --json'");
  if (const std::vector<std::string> faults = describe_faults(diagnosis); faults.empty()) {
    out << "\nNo fault in what was read.\n";
  } else {
    print_section(out, "Faults; 'ibdoctor' says what to do", faults, "see 'ibdoctor'");
  }
  std::vector<std::string> skipped, unwatched;
  for (const checks::Skipped& each : diagnosis.skipped) {
    if (each.cause == checks::SkipCause::no_hosts) continue;
    (each.cause == checks::SkipCause::no_second_reading ? unwatched : skipped).emplace_back(word(each.check));
  }
  if (!skipped.empty()) out << "Not checked: " << join(skipped) << '\n';
  if (!unwatched.empty()) out << "Not watched, so only totals were judged: " << join(unwatched) << '\n';

  if (!tally.unseen.empty())
    print_section(out, "Not seen, so this inventory is partial", tally.unseen, "see 'ibwalk gaps'");
}

}  // namespace fabric_inspect::cli
