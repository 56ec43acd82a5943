#include "support/sweep_maker.hpp"

#include "support/fabric_builder.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::test {

SweepMaker::SweepMaker(Fabric fabric) : now{.time = kFirstSweep, .seconds = 0.012} {
  std::vector<PortRef> ports = topology::select_part(fabric, {}).ports;
  monitor::Sample zero;
  zero.tick = 0;
  for (const Counter counter : kCounters) zero.values.set(counter, 0);
  samples.assign(ports.size(), zero);
  now.topology = std::make_shared<monitor::Topology>(monitor::Topology{std::move(fabric), std::move(ports)});
}

monitor::Slot SweepMaker::slot(std::string_view node, PortNumber port) const {
  return now.topology->find(PortRef{index_of(now.topology->fabric, node), port}).value();
}

void SweepMaker::raise(monitor::Slot slot, Counter counter, std::uint64_t by) {
  CounterValues& values = samples[slot].values;
  values.set(counter, values[counter].value() + by);
}

void SweepMaker::send(monitor::Slot from, double bytes) {
  const auto units = static_cast<std::uint64_t>(bytes / kBytesPerDataUnit);
  raise(from, Counter::tx_data, units);
  raise(now.topology->find(now.topology->port(from).peer.value()).value(), Counter::rx_data, units);
}

void SweepMaker::unplug(monitor::Slot end) {
  auto changed = std::make_shared<monitor::Topology>(*now.topology);
  for (const PortRef ref : {changed->ports[end], changed->port(end).peer.value()}) {
    Port& port = changed->fabric.port(ref);
    port.peer.reset();
    port.link = LinkEnd{.state = PortState::down, .physical_state = PhysicalState::polling};
  }
  now.topology = std::move(changed);
}

void SweepMaker::stop_watching(monitor::Slot slot) {
  auto changed = std::make_shared<monitor::Topology>(*now.topology);
  changed->ports.erase(changed->ports.begin() + slot);
  samples.erase(samples.begin() + slot);
  now.topology = std::move(changed);
}

std::shared_ptr<const monitor::Sweep> SweepMaker::take() {
  for (monitor::Sample& each : samples) {
    if (!each.missing) each.read_at += std::chrono::seconds(1);
  }
  auto sweep = std::make_shared<monitor::Sweep>(now);
  for (const monitor::Sample& each : samples) sweep->samples.push_back(each);
  last_ = std::move(sweep);
  now.time += std::chrono::seconds(1);
  return last_;
}

monitor::Frame SweepMaker::frame(const std::function<void()>& meanwhile) {
  const std::shared_ptr<const monitor::Sweep> before = last_ ? last_ : take();
  meanwhile();
  return monitor::make_frame(before, take());
}

}  // namespace fabric_inspect::test
