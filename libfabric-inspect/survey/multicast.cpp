#include "survey/multicast.hpp"

#include <algorithm>
#include <map>

#include "mad/routing_attributes.hpp"
#include "routing/multicast.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::survey {

namespace {

using namespace mad::multicast_table;

class MulticastReader {
 public:
  MulticastReader(mad::Scheduler& scheduler, Fabric& fabric) : scheduler_(scheduler), fabric_(fabric) {}

  void read(std::span<const NodeIndex> nodes) {
    const DirectedRoutes routes(fabric_);
    for (const NodeIndex index : nodes) {
      const Node& node = fabric_.nodes[index];
      if (!node.is_switch() || node.ports.empty()) continue;
      SwitchTable& table = tables_[index] = {.route = routes.to(index)};
      // A switch that gave no unicast table would only time out again.
      table.failure = table.route ? node.routes.missing() : Cause::hop_limit;
      if (!table.failure) ask_extent(node, table);
    }
    scheduler_.run_until_idle();
    for (unsigned block = 0; block < kMostBlocks && read_block(block); ++block) continue;
    for (auto& [index, table] : tables_) {
      fabric_.nodes[index].multicast =
          table.failure ? Reading<MulticastTable>(*table.failure) : std::move(table.entries);
    }
  }

 private:
  /// Subnet managers hand out the lowest free LID, and an empty table of 8,192 takes 768 Gets a switch.
  static constexpr std::size_t kGetsBeforeGuessing = 2048;

  struct SwitchTable {
    std::optional<mad::DirectedRoute> route;
    unsigned lids = 0;
    bool has_top = false;
    MulticastTable entries;
    std::optional<Cause> failure;
  };

  void ask_extent(const Node& node, SwitchTable& table) {
    table.has_top = (node.ports.front().address->capabilities.value_or(Capabilities{}).mask & kHasTop) != 0;
    scheduler_.ask(node.id, {mad::kSwitchInfo, 0, *table.route}, [&table](const mad::Answer& answer) {
      if (!answer) return void(table.failure = answer.cause());
      const auto top = mad::get<unsigned>(answer.data, kTop);
      table.lids = mad::get<unsigned>(answer.data, kCapacity);
      // A top of 0 is not in use, and 0xBFFF means that there is no group.
      table.has_top = table.has_top && top + 1 >= kFirstMulticastLid;
      if (table.has_top) table.lids = std::min(table.lids, top + 1 - kFirstMulticastLid);
    });
  }

  /// False once no switch has more to read.
  bool read_block(unsigned block) {
    const bool is_past_the_groups = gets_ > kGetsBeforeGuessing && !has_seen_entries_;
    const std::size_t gets_before = gets_;
    for (auto& [index, table] : tables_) {
      if (table.failure || block * kLidsInBlock >= table.lids || (is_past_the_groups && !table.has_top)) continue;
      const Node& node = fabric_.nodes[index];
      for (unsigned position = 0; position <= node.ports.back().number / kPortsInMask; ++position, ++gets_)
        ask_masks(node.id, table, block, position);
    }
    has_seen_entries_ = false;
    scheduler_.run_until_idle();
    return gets_ > gets_before;
  }

  void ask_masks(NodeId node, SwitchTable& table, unsigned block, unsigned position) {
    scheduler_.ask(node, {mad::kMulticastForwardingTable, modifier(block, position), *table.route},
                   [this, &table, block, position](const mad::Answer& answer) {
                     if (!answer) return void(table.failure = answer.cause());
                     mad::decode_multicast_block(answer.data, block, position, table.entries);
                     // Entries above the top are stale, and the switch ignores them.
                     const unsigned end = kFirstMulticastLid + table.lids;
                     if (end <= UINT16_MAX)
                       table.entries.erase(table.entries.lower_bound(static_cast<Lid>(end)), table.entries.end());
                     has_seen_entries_ |= !table.entries.empty() && raw(table.entries.rbegin()->first) >=
                                                                        kFirstMulticastLid + block * kLidsInBlock;
                   });
  }

  mad::Scheduler& scheduler_;
  Fabric& fabric_;
  std::map<NodeIndex, SwitchTable> tables_;
  std::size_t gets_ = 0;
  bool has_seen_entries_ = false;  // in the last block
};

}  // namespace

void survey_multicast(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes) {
  MulticastReader(scheduler, fabric).read(nodes);
  // A tree that the subnet manager was rebuilding, as it does whenever a host joins, looks broken for a moment.
  if (!routing::find_broken_trees(fabric).empty()) MulticastReader(scheduler, fabric).read(nodes);
}

}  // namespace fabric_inspect::survey
