#include "survey/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "mad/smp.hpp"
#include "model/routes.hpp"
#include "routing/route_sweep.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::survey {
namespace {

using Blocks = std::vector<std::uint16_t>;  // in order

class TableReader {
 public:
  TableReader(mad::Scheduler& scheduler, Fabric& fabric, Progress progress = {})
      : scheduler_(scheduler), fabric_(fabric), routes_(fabric), progress_(std::move(progress)) {}

  /// Each switch once. `blocks` must last until finish(). Those above the table's top are passed over.
  void want(NodeIndex index, const Blocks& blocks) {
    const Node& node = fabric_.nodes[index];
    TableReading& reading = readings_.emplace_back(
        TableReading{index, &scheduler_.queue_of(node.id, mad::Class::directed_smp), &blocks, routes_.to(index)});
    if (node.routes) reading.table = *node.routes;
    start(reading);
  }

  void finish() {
    scheduler_.run_until_idle();
    retry_by_other_routes();
    for (TableReading& reading : readings_)
      fabric_.nodes[reading.index].routes = {std::move(reading.table), reading.failure};
    readings_.clear();
  }

 private:
  struct TableReading {
    NodeIndex index = 0;
    mad::DeviceQueue* queue = nullptr;
    const Blocks* blocks = nullptr;
    std::optional<mad::DirectedRoute> route;
    std::optional<ForwardingTable> table;
    std::size_t next = 0;
    std::optional<Cause> failure;
  };

  void start(TableReading& reading) {
    reading.next = 0;
    reading.failure = reading.route ? std::nullopt : std::optional(Cause::hop_limit);
    if (!reading.route) return;
    if (reading.table) return ask_blocks(reading);
    scheduler_.ask(*reading.queue, {mad::kSwitchInfo, 0, *reading.route}, [this, &reading](const mad::Answer& answer) {
      if (!answer) return void(reading.failure = answer.cause());
      reading.table.emplace(mad::get<std::uint16_t>(answer.data, mad::switch_info::kLinearTableTop));
      const Blocks& blocks = *reading.blocks;
      const auto wanted = std::ranges::lower_bound(blocks, reading.table->block_count()) - blocks.begin();
      blocks_due_ += wanted;
      // The switches that have yet to tell their top mostly have the same.
      const std::size_t total = blocks_due_ + wanted * (readings_.size() - std::min(readings_.size(), ++tops_known_));
      if (progress_) progress_text_ = fmt::format("of {} blocks of forwarding tables read", with_commas(total));
      ask_blocks(reading);
    });
  }

  /// Each answer asks for the next block: a large fabric has too many to queue at once.
  void ask_blocks(TableReading& reading) {
    for (unsigned i = 0; i < scheduler_.limits().smps_per_device; ++i) ask_next_block(reading);
  }

  void ask_next_block(TableReading& reading) {
    const Blocks& blocks = *reading.blocks;
    const auto is_in_table = [&] {
      return reading.next < blocks.size() && blocks[reading.next] < reading.table->block_count();
    };
    while (is_in_table() && reading.table->block(blocks[reading.next])) ++reading.next;
    if (!is_in_table() || reading.failure) return;
    const std::uint16_t block = blocks[reading.next++];
    scheduler_.ask(*reading.queue, {mad::kLinearForwardingTable, block, *reading.route},
                   [this, &reading, block](const mad::Answer& answer) { take_block(reading, block, answer); });
  }

  void take_block(TableReading& reading, std::uint16_t block, const mad::Answer& answer) {
    if (!answer) return void(reading.failure = answer.cause());
    reading.table->set_block(block, answer.data.first<ForwardingTable::kBlockSize>());
    if (!progress_text_.empty()) progress_(++blocks_read_, progress_text_);
    ask_next_block(reading);
  }

  void retry_by_other_routes() {
    DirectedRoutes::Hints hints;
    for (const TableReading& reading : readings_) {
      if (reading.failure != Cause::no_answer) continue;
      for (const PortRef exit : routes_.exits_to(reading.index)) ++hints.failures[exit];
    }
    if (hints.failures.empty()) return;
    const DirectedRoutes detours(fabric_, hints);
    for (TableReading& reading : readings_) {
      if (reading.failure != Cause::no_answer || detours.to(reading.index) == reading.route) continue;
      reading.route = detours.to(reading.index);
      start(reading);
    }
    scheduler_.run_until_idle();
  }

  mad::Scheduler& scheduler_;
  Fabric& fabric_;
  DirectedRoutes routes_;
  Progress progress_;
  std::deque<TableReading> readings_;
  std::size_t blocks_read_ = 0, blocks_due_ = 0, tops_known_ = 0;
  std::string progress_text_;
};

std::vector<PortRef> every_lid_holder(const Fabric& fabric) {
  std::vector<PortRef> ends = routing::end_ports(fabric);
  std::ranges::copy(routing::addressed_ports(fabric), std::back_inserter(ends));
  return ends;
}

/// `follow` traces what it can, and calls its argument for each switch and LID at which it has to stop.
void read_until_traced(mad::Scheduler& scheduler, Fabric& fabric, auto follow) {
  TableReader reader(scheduler, fabric);
  while (true) {
    std::map<NodeIndex, std::set<std::uint16_t>> unread;
    follow([&](NodeIndex index, Lid lid) {
      if (!fabric.nodes[index].routes.missing())
        unread[index].insert(static_cast<std::uint16_t>(ForwardingTable::block_of(lid)));
    });
    if (unread.empty()) return;
    std::map<NodeIndex, Blocks> wanted;
    for (const auto& [index, blocks] : unread) reader.want(index, wanted[index] = {blocks.begin(), blocks.end()});
    reader.finish();
  }
}

}  // namespace

std::size_t estimate_table_smps(const Fabric& fabric, std::span<const NodeIndex> switches) {
  const auto tables = std::ranges::count_if(switches, [&](NodeIndex node) { return fabric.nodes[node].is_switch(); });
  return static_cast<std::size_t>(tables) * (1 + routing::blocks_in_use(fabric, every_lid_holder(fabric)).size());
}

void survey_routes(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> switches, TableExtent extent,
                   const Progress& progress) {
  Blocks blocks(ForwardingTable::kHighestTop / ForwardingTable::kBlockSize + 1);
  std::iota(blocks.begin(), blocks.end(), 0);
  if (extent == TableExtent::lids_in_use) blocks = routing::blocks_in_use(fabric, every_lid_holder(fabric));
  TableReader reader(scheduler, fabric, progress);
  for (const NodeIndex index : switches) {
    if (fabric.nodes[index].is_switch()) reader.want(index, blocks);
  }
  reader.finish();
}

void survey_routes_between(mad::Scheduler& scheduler, Fabric& fabric, std::span<const PortRef> ends) {
  read_until_traced(scheduler, fabric, [&](auto need) {
    routing::sweep_routes(fabric, ends, [&](PortRef, Lid lid, std::span<const routing::RouteVisit> visits) {
      for (const routing::RouteVisit& visit : visits) {
        if (visit.step.end == routing::RouteEnd::table_unread) need(visit.step.exit.node, lid);
      }
    });
  });
}

void survey_route(mad::Scheduler& scheduler, Fabric& fabric, PortRef from, PortRef to, std::optional<Lid> lid) {
  read_until_traced(scheduler, fabric, [&](auto need) {
    const routing::LftPath route = routing::trace_route(fabric, from, to, lid);
    if (route.end == routing::RouteEnd::table_unread) need(route.stop.node, *route.lid);
  });
}

}  // namespace fabric_inspect::survey
