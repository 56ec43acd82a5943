#include "monitor/live/local_sampler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "host/local_nodes.hpp"

namespace fabric_inspect::monitor {
namespace {

Sample read_local_counters(const host::LocalPort& port) {
  Sample sample;
  for (const Counter counter : kCounters) {
    const CounterInfo& row = info(counter);
    if (row.sysfs_name.empty()) continue;
    const auto text = host::read_attribute(fmt::format("{}/counters/{}", port.path, row.sysfs_name));
    // Each read asks the device, and the data counters come first.
    if (counter == Counter::tx_data) sample.at = std::chrono::floor<std::chrono::microseconds>(system_clock().now());
    const auto value = parse_number<std::uint64_t>(text.value_or(""));
    if (value) sample.values.set_from_field(counter, *value, row.basic_bits != 0 ? row.basic_bits : 64);
  }
  if (sample.values.empty()) sample.missing = Cause::unsupported;
  return sample;
}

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
    Topology seen{.fabric = host::fabric_of(adapters)};
    for (NodeIndex node = 0; node < adapters.size(); ++node) {
      for (const host::LocalPort& port : adapters[node].ports) {
        seen.ports.push_back({node, port.number});
        sweep->samples.push_back(read_local_counters(port));
      }
    }
    if (!topology_ || !std::ranges::equal(topology_->fabric.nodes, seen.fabric.nodes, is_same_hardware)) {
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
  std::vector<host::LocalAdapter> read_adapters() const {
    std::vector<host::LocalAdapter> adapters = host::read_local_adapters(sysfs_);
    for (host::LocalAdapter& adapter : adapters) {
      std::erase_if(adapter.ports, [&](const host::LocalPort& port) {
        return only_.adapter.value_or(adapter.name) != adapter.name || only_.port.value_or(port.number) != port.number;
      });
    }
    std::erase_if(adapters, [](const host::LocalAdapter& adapter) { return adapter.ports.empty(); });
    return adapters;
  }

  std::string sysfs_;
  mad::PortWish only_;
  std::shared_ptr<const Topology> topology_;
};

}  // namespace

std::unique_ptr<Sampler> local_sampler(std::string sysfs, mad::PortWish only) {
  return std::make_unique<LocalSampler>(std::move(sysfs), std::move(only));
}

}  // namespace fabric_inspect::monitor
