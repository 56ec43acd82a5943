#include "saved/tables/side_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "saved/limits.hpp"
#include "saved/port_finder.hpp"

namespace fabric_inspect::saved {

namespace {

using Words = std::vector<std::string_view>;
constexpr std::size_t kMostEntries = 5'000'000;

Words words_in(std::string_view line) { return split(line, " \t\r,:"); }

std::optional<Guid> guid_in(std::string_view word) {
  return word.size() == 18 && word.starts_with("0x") ? parse_guid(word) : std::nullopt;
}

/// "0xGUID DLID SL".
std::optional<SideTables::PathLevel> parse_level(const Words& words) {
  if (words.size() != 3) return std::nullopt;
  const std::optional<Guid> source = guid_in(words[0]);
  const auto lid = parse_number<std::uint16_t>(words[1]);
  const auto level = parse_number<ServiceLevel>(words[2]);
  if (!source || !lid || !level || *level > 15) return std::nullopt;
  return SideTables::PathLevel{*source, Lid{*lid}, *level};
}

/// All of them, in decimal or after 0x.
std::optional<std::vector<std::uint8_t>> parse_bytes(std::span<const std::string_view> words) {
  std::vector<std::uint8_t> bytes;
  for (const std::string_view word : words) {
    const auto byte = parse_decimal_or_hex<std::uint8_t>(word);
    if (!byte) return std::nullopt;
    bytes.push_back(*byte);
  }
  return bytes;
}

bool is_packed_lane_line(const Words& words) {
  return words.size() == 11 && guid_in(words[0]) && parse_bytes(std::span(words).subspan(1));
}

/// Each `add` is false for a line that is damaged.
class SideReader {
 public:
  bool add(SideFile kind, const Words& words) {
    if (words.empty() || words[0].starts_with('#') || words[0] == "LID") return true;
    if (kind == SideFile::levels) {
      const auto level = parse_level(words);
      if (level) read.levels.push_back(*level);
      return level.has_value();
    }
    if (kind == SideFile::lanes && is_packed_lane_line(words)) return add_packed_lanes(words);
    if (words[0].front() < '0' || words[0].front() > '9') {
      switch_ = words.size() > 1 && words[0] == "Switch" ? guid_in(words[1]) : std::nullopt;
      if (switch_ && kind == SideFile::multicast) read.multicast[*switch_];
      return switch_ || words[0] != "Switch";
    }
    return kind == SideFile::multicast ? add_group(words) : add_lanes(words);
  }

  SideTables read;

 private:
  /// "0xC000 : 0x001 0x002".
  bool add_group(const Words& words) {
    const auto group = parse_decimal_or_hex<std::uint16_t>(words[0]);
    const auto ports = parse_bytes(std::span(words).subspan(1));
    if (!switch_ || group < kFirstMulticastLid || !ports) return false;
    const std::set sorted(ports->begin(), ports->end());
    if (!sorted.empty()) read.multicast[*switch_][Lid{*group}] = {sorted.begin(), sorted.end()};
    return true;
  }

  /// "IN OUT : VL VL ...". An adapter's table decides no turn.
  bool add_lanes(const Words& words) {
    const auto bytes = parse_bytes(words);
    if (!bytes || bytes->size() != 18 || std::ranges::max(std::span(*bytes).subspan(2)) > 15) return false;
    if (switch_) std::copy(bytes->begin() + 2, bytes->end(), read.lanes[*switch_][{(*bytes)[0], (*bytes)[1]}].begin());
    return true;
  }

  /// "0xGUID IN OUT 0x01 0x23 ...", with two VLs in a byte.
  bool add_packed_lanes(const Words& words) {
    const std::vector<std::uint8_t> bytes = *parse_bytes(std::span(words).subspan(1));
    LaneTable& table = read.lanes[*guid_in(words[0])][{bytes[0], bytes[1]}];
    for (std::size_t level = 0; level < table.size(); ++level)
      table[level] = bytes[2 + level / 2] >> (level % 2 == 0 ? 4 : 0) & 0xF;
    return true;
  }

  std::optional<Guid> switch_;
};

}  // namespace

std::optional<SideFile> kind_of_side_file(std::string_view head) {
  constexpr std::size_t most_lines = 20;
  const std::vector<std::string_view> lines = split(head.substr(0, 4096), "\n");
  for (const std::string_view line : std::span(lines).first(std::min(lines.size(), most_lines))) {
    const Words words = words_in(line);
    if (line.starts_with("LID") && line.find("Out Port(s)") != line.npos) return SideFile::multicast;
    if (line.starts_with("#in out :") || is_packed_lane_line(words)) return SideFile::lanes;
    if (parse_level(words)) return SideFile::levels;
  }
  return std::nullopt;
}

void read_side_tables(SideFile kind, InputFile& file, SideTables& into) {
  SideReader reader;
  std::optional<std::size_t> damaged;
  file.for_each_line([&](std::string_view line, std::size_t number) {
    check_saved_limit(file.name(), ++into.entries, kMostEntries, "lines of multicast tables, lane tables and SLs");
    const bool is_cut = kind == SideFile::multicast && file.is_at_unended_line() && !line.ends_with(' ');
    if (!damaged && (is_cut || !reader.add(kind, words_in(line)))) damaged = number;
  });
  if (damaged)
    return into.notes.push_back(fmt::format("passed over {}, whose line {} is damaged", file.base_name(), *damaged));
  into.multicast.merge(reader.read.multicast);
  into.lanes.merge(reader.read.lanes);
  into.levels.insert(into.levels.end(), reader.read.levels.begin(), reader.read.levels.end());
}

void attach_side_tables(Fabric& fabric, const SideTables& tables) {
  fabric.notes.insert(fabric.notes.end(), tables.notes.begin(), tables.notes.end());
  if (tables.entries == 0) return;
  const PortFinder finder(fabric);
  const auto switch_of = [&](Guid guid) -> Node* {
    const std::optional<PortRef> at = finder.find(guid, 0);
    return at && fabric.node(*at).is_switch() ? &fabric.nodes[at->node] : nullptr;
  };
  // A file leaves out the switches that are in no group.
  const bool has_multicast =
      std::ranges::any_of(tables.multicast, [&](const auto& each) { return switch_of(each.first) != nullptr; });
  for (Node& node : fabric.nodes) {
    if (has_multicast && node.is_switch()) node.multicast = MulticastTable{};
  }
  for (const auto& [guid, table] : tables.multicast) {
    Node* node = switch_of(guid);
    if (node == nullptr) continue;
    node->multicast = table;
    // One that a group's tree leads to is in that group, so the file has lost it.
    for (const auto& [group, ports] : table) {
      for (const PortNumber number : ports) {
        const Port* port = node->find_port(number);
        if (port != nullptr && port->peer && !tables.multicast.contains(fabric.node(*port->peer).id.guid))
          fabric.nodes[port->peer->node].multicast = {};
      }
    }
  }
  for (const auto& [guid, lanes] : tables.lanes) {
    if (Node* node = switch_of(guid)) node->lane_tables = lanes;
  }
  for (const SideTables::PathLevel& path : tables.levels) {
    const std::optional<NodeIndex> source = fabric.find({path.source});
    if (!source || fabric.nodes[*source].is_switch()) continue;
    for (const Port& port : fabric.nodes[*source].ports) {
      if (port.address->lid) fabric.service_levels[{*port.address->lid, path.destination}] = path.level;
    }
  }
}

}  // namespace fabric_inspect::saved
