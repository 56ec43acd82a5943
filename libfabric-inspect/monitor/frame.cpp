#include "monitor/frame.hpp"

#include <algorithm>

namespace fabric_inspect::monitor {
namespace {

traffic::PortLoad load_between(const Sample& before, const Sample& after, const Node& node, const LinkEnd& link) {
  if (!is_possible_rise(before, after, link.rate())) return {};
  traffic::PortLoad load = traffic::port_load(node, link, before, after);
  if (!link.rate()) return load;
  // What is left above the link's rate is the error of timing.
  const auto most = static_cast<float>(data_bytes_per_second(*link.rate()) * (1 - 1e-7));
  for (std::optional<float>* rate : {&load.tx_bytes_per_second, &load.rx_bytes_per_second}) {
    if (*rate > most) *rate = most;
  }
  return load;
}

void add_rises(Frame& frame, Slot slot, const Sample& before, const Sample& after) {
  if (!have_same_errors(before.values, after.values)) {
    for (const Counter counter : kCounters) {
      const auto rise = is_error(counter) ? rise_of(before.values, after.values, counter) : std::nullopt;
      if (rise && rise->at_least > 0) frame.rises.push_back({slot, counter, rise->at_least});
    }
  }
  const auto corrected = exact_rise(before.values, after.values, Counter::fec_corrected_blocks);
  if (corrected && after.fec_read_at > before.fec_read_at) {
    frame.corrections.push_back({slot, static_cast<float>(static_cast<double>(*corrected) /
                                                          to_seconds(after.fec_read_at - before.fec_read_at))});
  }
}

}  // namespace

std::span<const Frame::Rise> Frame::rises_at(Slot slot) const {
  const auto range = std::ranges::equal_range(rises, slot, {}, &Rise::slot);
  return {range.begin(), range.end()};
}

Frame make_frame(std::shared_ptr<const Sweep> before, std::shared_ptr<const Sweep> after) {
  Frame frame{.sweep = std::move(after), .before = std::move(before)};
  const Topology& topology = frame.topology();
  const auto old_slots = earlier_slots(*frame.before->topology, topology);
  frame.loads = PortLoads(topology.size());
  for (Slot slot = 0; slot < topology.size(); ++slot) {
    if (!old_slots[slot]) continue;
    const Sample earlier = frame.before->samples[*old_slots[slot]];
    const Sample later = frame.sweep->samples[slot];
    add_rises(frame, slot, earlier, later);
    if (!later.missing && topology.has_link(slot)) {
      frame.loads.set(slot, load_between(earlier, later, topology.node(slot), topology.port(slot).link));
    }
  }
  frame.events = find_events(*frame.before, *frame.sweep);
  return frame;
}

}  // namespace fabric_inspect::monitor
