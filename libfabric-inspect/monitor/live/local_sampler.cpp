#include "monitor/live/local_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "host/driver_counters.hpp"
#include "host/local_counters.hpp"
#include "host/local_nodes.hpp"

namespace fabric_inspect::monitor {
namespace {

bool is_same_hardware(const Node& a, const Node& b) {
  const auto is_same_port = [](const Port& x, const Port& y) {
    return x.number == y.number && x.address == y.address && x.link == y.link;
  };
  return a.id == b.id && a.mapped_name == b.mapped_name && std::ranges::equal(a.ports, b.ports, is_same_port);
}

class LocalSampler final : public Sampler {
 public:
  LocalSampler(std::string sysfs, mad::PortWish only) : sysfs_(std::move(sysfs)), only_(std::move(only)) {}

  void start(const std::stop_token&, const survey::Progress&) override {
    if (!read_adapters().empty()) return;
    std::vector<std::string> ports;
    for (const host::LocalAdapter& adapter : host::read_local_adapters(sysfs_)) {
      for (const host::LocalPort& port : adapter.ports)
        ports.push_back(fmt::format("{} port {}", adapter.name, port.number));
    }
    if (!ports.empty()) throw AccessError("no port here is what -C and -P name", "there are " + join(ports));
    throw AccessError(fmt::format("there is no RDMA adapter in {}/class/infiniband", sysfs_),
                      "load its driver, or try --demo for a simulated fabric");
  }

  std::shared_ptr<Sweep> sweep(Duration, const std::stop_token&) override {
    const Instant start = system_clock().now();
    std::vector<host::LocalAdapter> adapters = read_adapters();
    auto sweep = std::make_shared<Sweep>();
    SlowSamples::Changes driver_counters;
    Topology seen{.fabric = host::fabric_of(adapters)};
    for (NodeIndex node = 0; node < adapters.size(); ++node) {
      for (const host::LocalPort& port : adapters[node].ports) {
        seen.ports.push_back({node, port.number});
        const Reading<CounterReading> counters = host::read_local_counters(port, system_clock());
        sweep->samples.push_back({counters.value_or({}), counters.missing()});
        driver_counters[seen.key(seen.size() - 1)].gauges.set(ReadingKind::driver,
                                                              host::read_driver_counters(port, system_clock()));
      }
    }
    sweep->slow = sweep->slow.with(driver_counters);
    for (const host::LocalAdapter& adapter : all_) {
      if (!adapter.ports.empty() || only_.adapter.value_or(adapter.name) != adapter.name) continue;
      seen.fabric.gaps.push_back(
          {std::nullopt, Cause::no_answer, adapter.name + " is listed, but nothing of it can be read"});
    }
    if (!topology_ || topology_->fabric.gaps != seen.fabric.gaps ||
        !std::ranges::equal(topology_->fabric.nodes, seen.fabric.nodes, is_same_hardware)) {
      topology_ = std::make_shared<Topology>(std::move(seen));
    }
    if (adapters.empty()) sweep->outage = "the adapters are gone from sysfs";
    sweep->topology = topology_;
    sweep->time = system_clock().wall();
    sweep->seconds = to_seconds(std::chrono::ceil<std::chrono::microseconds>(system_clock().now() - start));
    return sweep;
  }

  void rest(Instant until) override { system_clock().sleep_until(until); }

 private:
  std::vector<host::LocalAdapter> read_adapters() {
    std::vector<host::LocalAdapter> adapters = all_ = host::read_local_adapters(sysfs_, all_);
    for (host::LocalAdapter& adapter : adapters) {
      std::erase_if(adapter.ports, [&](const host::LocalPort& port) {
        return (only_.adapter ? only_.adapter != adapter.name : !port.carries_data()) ||
               only_.port.value_or(port.number) != port.number;
      });
    }
    std::erase_if(adapters, [](const host::LocalAdapter& adapter) { return adapter.ports.empty(); });
    return adapters;
  }

  std::string sysfs_;
  mad::PortWish only_;
  std::vector<host::LocalAdapter> all_;
  std::shared_ptr<const Topology> topology_;
};

}  // namespace

std::unique_ptr<Sampler> local_sampler(std::string sysfs, mad::PortWish only) {
  return std::make_unique<LocalSampler>(std::move(sysfs), std::move(only));
}

}  // namespace fabric_inspect::monitor
