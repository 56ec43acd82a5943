#include "sim/demo.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "sim/physical_layer.hpp"

namespace fabric_inspect::sim {
namespace {

using namespace std::chrono_literals;

struct Workload {
  std::string_view user;
  std::string_view name;
  double share;         // of each link, at the peak of a step
  double step_seconds;  // compute, then communicate
  unsigned rail_shift;  // 0 stays on the rail, and so under one leaf
};

constexpr auto kWorkloads = std::to_array<Workload>({{"language", "llm-pretrain", 0.92, 9, 0},
                                                     {"vision", "moe-finetune", 0.30, 14, 1},
                                                     {"climate", "ensemble", 0.16, 23, 3},
                                                     {"speech", "asr-train", 0.48, 6, 0},
                                                     {"chemistry", "md-sweep", 0.08, 31, 2}});

const Workload& workload_of(std::size_t slot, unsigned turn) { return kWorkloads[(slot + turn) % kWorkloads.size()]; }

DemoCluster as_cluster(unsigned fat_tree_hosts) {
  DemoCluster cluster{fat_tree(fat_tree_hosts)};
  for (NodeIndex host = 0; host < fat_tree_hosts; ++host) cluster.gpu_hosts.push_back({{host, 1}});
  return cluster;
}

}  // namespace

Demo::Demo(std::optional<unsigned> fat_tree_hosts, Clock& clock)
    : Demo(fat_tree_hosts ? as_cluster(*fat_tree_hosts) : demo_cluster(), clock) {}

Demo::Demo(DemoCluster cluster, Clock& clock)
    : subnet_(std::move(cluster.fabric), clock),
      traffic_(subnet_),
      start_(clock.now()),
      storage_(cluster.storage_hosts) {
  divide_hosts(cluster.gpu_hosts);
  if (!storage_.empty()) plant_faults(cluster);
  subnet_.at(start_, [this] { tick(); });
}

void Demo::divide_hosts(const std::vector<std::vector<PortRef>>& hosts) {
  constexpr std::array<std::size_t, 4> sizes{12, 8, 8, 4};
  const std::size_t scale = std::max<std::size_t>(1, hosts.size() / 256);
  for (const auto& adapters : hosts) {
    if (slots_.empty() || slots_.back().hosts.size() == scale * sizes[(slots_.size() - 1) % sizes.size()]) {
      slots_.emplace_back();
    }
    slots_.back().adapters.insert(slots_.back().adapters.end(), adapters.begin(), adapters.end());
    slots_.back().hosts.emplace_back(*subnet_.truth().node(adapters.front()).host());
  }
}

std::optional<unsigned> Demo::turn(std::size_t slot, double seconds) const {
  if (slot == 0) return 0;  // pretraining never ends
  constexpr double pause = 12;
  const double period = 110 - 20 * static_cast<double>(slot % 4);
  if (std::fmod(seconds + 10, period) > period - pause) return std::nullopt;
  return static_cast<unsigned>((seconds + 10) / period);
}

std::vector<jobs::Job> Demo::jobs(Instant now) const {
  std::vector<jobs::Job> jobs;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const auto number = turn(slot, to_seconds(now - start_));
    if (!number) continue;
    const Workload& workload = workload_of(slot, *number);
    jobs.push_back({std::to_string(4100 + *number * slots_.size() + slot), std::string(workload.user),
                    std::string(workload.name), slots_[slot].hosts});
  }
  return jobs;
}

/// A ring: each host sends to the next.
void Demo::add_job_flows(std::size_t slot, double seconds, std::vector<Flow>& flows) const {
  const auto number = turn(slot, seconds);
  const Slot& ring = slots_[slot];
  const std::size_t hosts = ring.hosts.size(), rails = ring.rails();
  if (!number || hosts < 2) return;
  const Workload& workload = workload_of(slot, *number);
  const double step = 0.7 + 0.3 * std::cos(2 * std::numbers::pi * seconds / workload.step_seconds);
  // With one rail, traffic leaves the leaf only by going to a host further on.
  const std::size_t stride = rails == 1 && workload.rail_shift > 0 ? hosts / 2 : 1;
  for (std::size_t host = 0; host < hosts; ++host) {
    for (std::size_t rail = 0; rail < rails; ++rail) {
      const PortRef from = ring.adapter(host, rail);
      const PortRef to = ring.adapter(host + stride, rail + workload.rail_shift);
      // A collective waits for a slow receiver rather than flooding it.
      const auto rate = [&](PortRef end) { return data_bytes_per_second(*subnet_.truth().port(end).link->rate()); };
      const double jitter = 0.97 + 0.03 * std::sin(seconds * 1.7 + from.node);
      flows.push_back({from, to, workload.share * step * jitter * std::min(1.0, rate(to) / rate(from))});
    }
  }
}

/// Everybody reads a little. For part of each minute, one job's checkpoint goes to a single storage host.
void Demo::add_storage_flows(double seconds, std::vector<Flow>& flows) const {
  for (std::size_t i = 0; i < storage_.size(); ++i) {
    const Slot& readers = slots_[1 + i % (slots_.size() - 1)];
    const double share = 0.04 + 0.03 * std::sin(seconds / 5 + static_cast<double>(i));
    flows.push_back({storage_[i], readers.adapter(i / 3, i % 3), share});
  }
  if (std::fmod(seconds, 60) >= 35) return;
  const Slot& writers = slots_[2];
  for (std::size_t host = 0; host < writers.hosts.size(); ++host)
    flows.push_back({writers.adapter(host, writers.rails() - 1), storage_[2], 0.5});
}

void Demo::tick() {
  const Instant now = subnet_.clock().now();
  std::vector<Flow> flows;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) add_job_flows(slot, to_seconds(now - start_), flows);
  if (!storage_.empty()) add_storage_flows(to_seconds(now - start_), flows);
  traffic_.run(flows);
  subnet_.at(now + 1s, [this] { tick(); });
}

void Demo::plant_faults(const DemoCluster& cluster) {
  // Forward error correction is always at work, on sound cables too.
  for (const Link link : subnet_.truth().links()) {
    for (const PortRef end : {link.a, link.b}) {
      subnet_.counters(end).set_rate(Counter::fec_corrected_blocks, 20 + (end.node * 7 + end.port * 13) % 60, start_);
    }
  }
  subnet_.counters(cluster.dead_uplink).set(Counter::symbol_errors, 48'211, start_);
  subnet_.counters(cluster.dead_uplink).set(Counter::link_error_recoveries, 86, start_);
  subnet_.take_down(cluster.dead_uplink);

  subnet_.counters(cluster.bad_cable).set(Counter::symbol_errors, 1'340, start_);
  wear(cluster.bad_cable);

  for (const PortRef end : {cluster.flapping_link, *subnet_.truth().port(cluster.flapping_link).peer}) {
    subnet_.counters(end).set(Counter::link_downed, 37, start_);
  }
  subnet_.at(start_ + 15s, [this, link = cluster.flapping_link] { flap(link); });
  plant_physical_faults(cluster);
}

void Demo::plant_physical_faults(const DemoCluster& cluster) {
  PhysicalLayer& layer = subnet_.physical();
  const auto peer_of = [&](PortRef end) { return *subnet_.cabled_peer(end); };

  // What wears the bad cable is a laser at its other end.
  layer.lane(peer_of(cluster.bad_cable), 1) = {.tx_microwatts = 160, .rx_microwatts = 1100, .bias_milliamperes = 9.8};
  layer.lane(cluster.bad_cable, 1).rx_microwatts = 125;
  layer.signal(cluster.bad_cable).set({{6e-9, 2e-4, 3e-9, 8e-9}, 4e-11, 3e-14, 0.25});

  layer.lane(cluster.dirty_connector, 2).rx_microwatts = 118;
  layer.signal(cluster.dirty_connector).set({.lane_ber = {2e-8, 5e-8, 3e-5, 4e-8}, .burst = 0.05});
  layer.signal(cluster.thin_margin).set({.lane_ber = {2e-7, 4e-7, 3e-7, 3e-7}, .burst = 0.16});
  layer.module(cluster.hot_module)->celsius = 83;
  layer.chassis(cluster.failed_fan).fan_rpm[4] = 0;

  constexpr std::uint8_t high_ber = 2, lanes_out_of_alignment = 4;
  for (const auto& [end, reason] :
       {std::pair(cluster.dead_uplink, high_ber), std::pair(cluster.flapping_link, lanes_out_of_alignment)}) {
    layer.signal(end).down_reason = layer.signal(peer_of(end)).down_reason = reason;
    layer.signal(end).down_side = 1;
    layer.signal(peer_of(end)).down_side = 2;
  }
}

void Demo::wear(PortRef cable) {
  const Instant now = subnet_.clock().now();
  const double errors = std::min(12 + to_seconds(now - start_) / 2, 400.0);
  PortCounters& counters = subnet_.counters(cable);
  counters.set_rate(Counter::symbol_errors, errors, now);
  counters.set_rate(Counter::rcv_errors, errors / 6, now);
  counters.set_rate(Counter::fec_uncorrectable_blocks, errors / 6, now);
  counters.set_rate(Counter::fec_corrected_blocks, errors * 3000, now);
  subnet_.at(now + 5s, [this, cable] { wear(cable); });
}

void Demo::flap(PortRef link) {
  const Instant now = subnet_.clock().now();
  subnet_.take_down(link);
  subnet_.at(now + 6s, [this, link] { subnet_.bring_up(link); });
  subnet_.at(now + 40s, [this, link] { flap(link); });
}

}  // namespace fabric_inspect::sim
