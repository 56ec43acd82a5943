#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "saved/file_kind.hpp"
#include "saved/ibdiagnet/run_header.hpp"
#include "saved/port_finder.hpp"
#include "saved/tables/saved_tables.hpp"
#include "saved/tables/side_tables.hpp"

namespace fabric_inspect::saved {

namespace {

constexpr std::size_t kLidsInBlock = ForwardingTable::kBlockSize;

/// The LIDs of the topology, which a table must speak of.
class LidsInUse {
 public:
  LidsInUse(const Fabric& fabric, const SavedTables& saved) {
    std::map<Lid, bool> agrees;  // with the destination that the tables name
    for (const Node& node : fabric.nodes) {
      for (const Port& port : node.ports) {
        for (const Lid lid : lids_of(port.address)) {
          masks[ForwardingTable::block_of(lid)] |= std::uint64_t{1} << raw(lid) % kLidsInBlock;
          highest = std::max(highest, raw(lid));
          const auto named = saved.destinations.find(lid);
          if (named != saved.destinations.end())
            agrees[lid] |= port.address->port_guid.value_or(named->second) == named->second;
        }
        if (node.is_switch()) break;
      }
    }
    for (const auto& [lid, is_same] : agrees) {
      if (!is_same) moved.push_back(lid);
      if (!is_same) has_moved[ForwardingTable::block_of(lid)] = true;
    }
  }

  std::array<std::uint64_t, ForwardingTable::kHighestTop / kLidsInBlock + 1> masks{};  // by block
  std::uint16_t highest = 0;
  std::vector<Lid> moved;  // the tables have another port there
  std::array<bool, ForwardingTable::kHighestTop / kLidsInBlock + 1> has_moved{};
};

struct TrustedTable {
  ForwardingTable table;
  std::string flaw;  // a sentence
  Cause cause = Cause::unreadable_line;
};

/// An error message can stand in place of the closing count. An .fdbs has neither count nor range.
bool lists_every_route(const SavedTable& saved) {
  return saved.flaw.empty() && saved.first_lid <= 1 && saved.last_lid &&
         (saved.is_closed || saved.highest_entry == saved.last_lid);
}

/// In a whole table, a LID without an entry has no route. In any other it may have been lost, and its block is unknown.
TrustedTable trusted_part(const SavedTable& saved, const LidsInUse& lids) {
  const bool is_whole = lists_every_route(saved);
  TrustedTable trusted{ForwardingTable(is_whole ? *saved.last_lid : std::max(lids.highest, saved.highest_entry))};
  SavedTable::Block empty;
  empty.exits.fill(ForwardingTable::kNoRoute);
  std::size_t lacking = 0;
  for (std::size_t number = 0; number < trusted.table.block_count(); ++number) {
    const auto found = saved.blocks.find(number);
    const SavedTable::Block& block = found == saved.blocks.end() ? empty : found->second;
    const std::uint64_t lost = is_whole ? 0 : lids.masks[number] & ~block.listed;
    lacking += static_cast<std::size_t>(std::popcount(lost));
    if (lost == 0 && !block.is_contradictory && !lids.has_moved[number]) trusted.table.set_block(number, block.exits);
  }
  if (!saved.flaw.empty()) {
    trusted.flaw = fmt::format("its forwarding table in {} {}", saved.file, saved.flaw);
  } else if (lacking > 0) {
    trusted.flaw = fmt::format("its forwarding table in {} is cut short: it lacks {} of this fabric", saved.file,
                               counted(lacking, "LID"));
    trusted.cause = Cause::not_in_file;
  }
  return trusted;
}

/// Keeps the blocks in which both send the fabric's LIDs the same way.
void keep_agreement(TrustedTable& kept, const ForwardingTable& other, const SavedTable& saved, const LidsInUse& lids) {
  ForwardingTable agreed(std::max(kept.table.top(), other.top()));
  bool differs = false;
  for (std::size_t number = 0; number < std::min(kept.table.block_count(), agreed.block_count()); ++number) {
    bool is_same = true;
    for (std::uint64_t mask = lids.masks[number]; mask != 0; mask &= mask - 1) {
      const auto lid = static_cast<Lid>(number * kLidsInBlock + static_cast<std::size_t>(std::countr_zero(mask)));
      is_same = is_same && kept.table.exit_for(lid) == other.exit_for(lid);
    }
    if (const auto block = kept.table.block(number); block && is_same) agreed.set_block(number, *block);
    differs = differs || !is_same;
  }
  if (differs || (kept.table.top() < other.top() && kept.table.top() < lids.highest)) {
    kept = {std::move(agreed), fmt::format("it has two forwarding tables that differ, the second in {}", saved.file)};
  }
}

struct SwitchTables {
  std::optional<TrustedTable> sound;
  std::optional<TrustedTable> flawed;
};

void give_table(Fabric& fabric, NodeIndex index, SwitchTables tables, const LidsInUse& lids) {
  if (tables.sound && tables.flawed) {
    fabric.notes.push_back(fmt::format("{}: {}; another is used", fabric.label({index, 0}), tables.flawed->flaw));
  }
  TrustedTable& chosen = tables.sound ? *tables.sound : *tables.flawed;
  const bool is_flawed = !chosen.flaw.empty();
  const std::optional<Cause> cause = is_flawed            ? std::optional(chosen.cause)
                                     : lids.moved.empty() ? std::nullopt
                                                          : std::optional(Cause::not_in_file);
  fabric.nodes[index].routes = {std::move(chosen.table), cause};
  if (is_flawed) fabric.gaps.push_back({PortRef{index, 0}, chosen.cause, std::move(chosen.flaw)});
}

}  // namespace

std::size_t attach_tables(Fabric& fabric, const SavedTables& saved) {
  const PortFinder finder(fabric);
  const LidsInUse lids(fabric, saved);
  std::map<NodeIndex, SwitchTables> by_switch;
  std::vector<Guid> strangers;
  for (const SavedTable& each : saved.tables) {
    const std::optional<PortRef> at = finder.find(each.guid, 0);
    if (!at || !fabric.node(*at).is_switch()) {
      strangers.push_back(each.guid);
      continue;
    }
    TrustedTable table = trusted_part(each, lids);
    auto& [sound, flawed] = by_switch[at->node];
    if (table.flaw.empty() && sound) {
      keep_agreement(*sound, table.table, each, lids);
    } else {
      (table.flaw.empty() ? sound : flawed) = std::move(table);
    }
  }
  if (by_switch.empty()) return 0;

  for (Node& node : fabric.nodes) {
    if (node.is_switch()) node.routes = Cause::not_in_file;
  }
  for (auto& [index, tables] : by_switch) give_table(fabric, index, std::move(tables), lids);
  if (!lids.moved.empty()) {
    fabric.gaps.push_back({{},
                           Cause::not_in_file,
                           fmt::format("the forwarding tables are of another moment than the topology: they have "
                                       "another port at {}, the first being {}",
                                       counted(lids.moved.size(), "LID"), to_string(lids.moved.front()))});
  }
  if (!strangers.empty()) {
    fabric.notes.push_back(fmt::format("passed over {} that this fabric lacks, the first being {}",
                                       counted(strangers.size(), "table of a switch", "tables of switches"),
                                       to_string(strangers.front())));
  }
  std::ranges::stable_sort(fabric.gaps, {}, &Gap::at);
  return by_switch.size();
}

void add_tables_from(const std::string& path, Fabric& fabric) {
  SavedTables saved;
  SideTables side;
  std::optional<std::ptrdiff_t> top;  // the depth of the files that were read
  std::optional<WallTime> time;
  for_each_input_file(path, [&](InputFile& file) {
    const std::ptrdiff_t depth = std::ranges::count(file.folder(), '/');
    if (depth > top.value_or(depth)) return;
    const FileKind kind = kind_of_file(file.head());
    if (kind == FileKind::binary || (file.place() != InputFile::Place::alone && kind != FileKind::tables)) return;
    if (depth != std::exchange(top, depth)) {
      saved = {};
      side = {};
    }
    if (const auto side_kind = kind_of_side_file(file.head()); side_kind && file.place() != InputFile::Place::alone)
      return read_side_tables(*side_kind, file, side);
    time = read_run_header(file.head()).time;
    read_tables(file, saved);
  });
  if (saved.tables.empty()) {
    throw InputError(input_name(path) + " holds no forwarding table",
                     "give the output of ibroute or dump_fts, opensm-lfts.dump or an .fdbs, or a folder of them");
  }
  if (attach_tables(fabric, saved) == 0) {
    throw InputError(fmt::format("the tables in {} are of another fabric: this one has no switch {}", input_name(path),
                                 to_string(saved.tables.front().guid)));
  }
  // What the fabric held of these belongs to the tables that were replaced.
  fabric.service_levels.clear();
  for (Node& node : fabric.nodes) node.multicast = {};
  attach_side_tables(fabric, side);
  if (time && fabric.taken_at && !is_same_run(*time, *fabric.taken_at)) {
    fabric.notes.push_back("the forwarding tables are " + describe_other_run(time, fabric.taken_at));
  }
}

}  // namespace fabric_inspect::saved
