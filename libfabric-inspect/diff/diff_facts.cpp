#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "diff/diff_parts.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::diff {
namespace {

bool is_from_text(const Fabric& fabric) {
  return holds_only_cabling(fabric.source) || fabric.source == Provenance::ibdiagnet;
}

/// What survives of a description in a dump: ibnetdiscover blanks all but plain ASCII, and mail squeezes blanks.
std::string as_dumped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool is_escape = text.starts_with("\\x") && text.size() >= 4 && parse_number<unsigned>(text.substr(2, 2), 16);
    plain += is_escape || static_cast<unsigned char>(text[0]) > '~' ? ' ' : text[0] == '"' ? '\'' : text[0];
    text.remove_prefix(is_escape ? 4 : 1);
  }
  const std::vector<std::string_view> words = split(plain);
  return join({words.begin(), words.end()}, " ");
}

std::string describe_firmware(const Firmware& firmware, bool with_psid) {
  return to_string(firmware.version) + (with_psid ? " " + firmware.psid : "");
}

class FactComparer {
 public:
  FactComparer(const NodeMatch& match, DiffOptions options, std::vector<Change>& changes)
      : match_(match), options_(options), changes_(changes) {}

  void compare() {
    for (NodeIndex identity = 0; identity < match_.is_replaced.size(); ++identity) {
      if (!match_.before.has(identity) || !match_.after.has(identity)) continue;
      const Node& old = match_.before.fabric.nodes[match_.before.nodes_of[identity].front()];
      const Node& now = match_.after.fabric.nodes[match_.after.nodes_of[identity].front()];
      if (now.is_inside_a_switch()) continue;
      if (match_.is_replaced[identity]) {
        report_replacement(old, now);
        continue;
      }
      compare_names(old, now);
      compare_firmware(old, now);
      if (now.is_switch()) compare_lids(old.lid(), now.lid(), spot_of(now));
      for (const NodeIndex node : match_.after.nodes_of[identity]) compare_ports(node);
    }
  }

 private:
  void report_replacement(const Node& old, const Node& now) {
    std::string summary = fmt::format("{}: {}, was {}", now.label(), to_string(now.id), to_string(old.id));
    if (old.name() && old.label() != now.label()) summary += fmt::format(" ({})", old.label());
    changes_.push_back({now.is_switch() ? ChangeKind::switch_replaced : ChangeKind::adapter_replaced, spot_of(now),
                        spot_of(old), spot_of(now), summary});
  }

  bool is_same_text(std::string_view a, std::string_view b) const {
    const bool has_dump = is_from_text(match_.before.fabric) || is_from_text(match_.after.fabric);
    return trim(a) == trim(b) || (has_dump && as_dumped(a) == as_dumped(b));
  }

  void compare_names(const Node& old, const Node& now) {
    // A dump that was made with a name map has the mapped name for a description.
    if (!old.description || !now.description || is_same_text(*old.description, *now.description) ||
        is_same_text(*old.name(), *now.description) || is_same_text(*old.description, *now.name())) {
      return;
    }
    const std::string before(trim(*old.description));
    const std::string after(trim(*now.description));
    const bool only_host_differs = old.host() && now.host() && !*old.mapped_name && !*now.mapped_name &&
                                   before.substr(old.host()->size()) == after.substr(now.host()->size());
    if (only_host_differs) {
      const auto [first, is_new] = renamed_hosts_.try_emplace({*old.host(), *now.host()}, changes_.size());
      if (!is_new) {
        Change& change = changes_[first->second];
        change.related.push_back(spot_of(now));
        change.summary =
            fmt::format("host {} is now {} ({} adapters)", *old.host(), *now.host(), change.related.size() + 1);
        return;
      }
    }
    changes_.push_back({ChangeKind::renamed, spot_of(now), before, after,
                        fmt::format("'{}' is now '{}' ({})", before, after, to_string(now.id))});
  }

  void compare_firmware(const Node& old, const Node& now) {
    if (!old.firmware || !now.firmware) return;
    const bool psid_differs =
        !old.firmware->psid.empty() && !now.firmware->psid.empty() && old.firmware->psid != now.firmware->psid;
    if (old.firmware->version == now.firmware->version && !psid_differs) return;
    const std::string before = describe_firmware(*old.firmware, psid_differs);
    const std::string after = describe_firmware(*now.firmware, psid_differs);
    changes_.push_back({ChangeKind::firmware_changed, spot_of(now), before, after,
                        fmt::format("{}: {}, was {}", distinct_label(now), after, before)});
  }

  void compare_lids(std::optional<Lid> before, std::optional<Lid> after, const Spot& spot) {
    if (!options_.lids || !before || !after || before == after) return;
    changes_.push_back({ChangeKind::lid_changed, spot, *before, *after,
                        fmt::format("{}: {}, was {}", to_string(spot), raw(*after), raw(*before))});
  }

  void compare_ports(NodeIndex node) {
    const Fabric& after = match_.after.fabric;
    for (const Port& port : after.nodes[node].ports) {
      const PortRef here{node, port.number};
      const PortRef was = *match_.before.locate(match_.after.identify(here));
      const Port* old = match_.before.fabric.node(was).find_port(port.number);
      if (old == nullptr) continue;
      if (options_.lids && !after.nodes[node].is_switch()) {
        compare_lids(old->address->lid, port.address->lid, spot_of(after, here));
      }
      if (old->counters && port.counters) compare_errors(old->counters->values, port.counters->values, here);
    }
  }

  void compare_errors(const CounterValues& before, const CounterValues& after, PortRef at) {
    ErrorCounts from;
    ErrorCounts to;
    std::vector<std::string> rises;
    for (const Counter counter : kCounters) {
      const std::optional<Rise> rise = is_error(counter) ? rise_of(before, after, counter) : std::nullopt;
      // A change is told as two totals, which after a reset are not comparable.
      if (!rise || rise->at_least == 0 || rise->was_reset) continue;
      from.emplace_back(counter, *before[counter]);
      to.emplace_back(counter, *after[counter]);
      rises.push_back(
          fmt::format("{} +{}", info(counter).name, describe_count(rise->at_least, after.is_saturated(counter))));
    }
    if (rises.empty()) return;
    const Fabric& fabric = match_.after.fabric;
    const std::optional<PortRef> peer = fabric.port(at).peer;
    changes_.push_back(
        {ChangeKind::errors_risen, spot_of(fabric, at), from, to,
         fmt::format("{}{}: {}", fabric.label(at), peer ? " to " + fabric.label(*peer) : "", join(rises))});
  }

  const NodeMatch& match_;
  DiffOptions options_;
  std::vector<Change>& changes_;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> renamed_hosts_;  // to their change
};

}  // namespace

void diff_facts(const NodeMatch& match, DiffOptions options, std::vector<Change>& changes) {
  FactComparer(match, options, changes).compare();
}

}  // namespace fabric_inspect::diff
