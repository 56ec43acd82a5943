#include "monitor/slow_samples.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

namespace fabric_inspect::monitor {

double turn_of(NodeId node) {
  constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
  return std::ldexp(static_cast<double>(raw(node.guid) * golden_ratio >> 32), -32);
}

const SlowSample& SlowSamples::operator[](PortKey place) const {
  static const SlowSample nothing;
  const auto& part = parts_[part_of(place.node)];
  if (!part) return nothing;
  const auto after = std::ranges::upper_bound(*part, place, {}, &Run::first);
  if (after == part->begin()) return nothing;
  const Run& run = *std::prev(after);
  return run.first.node == place.node && place.port <= run.last ? run.sample : nothing;
}

void SlowSamples::for_each_place(const Part* part, auto visit) {
  if (part == nullptr) return;
  for (const Run& run : *part) {
    for (unsigned port = run.first.port; port <= run.last; ++port)
      visit(PortKey{run.first.node, static_cast<PortNumber>(port)}, run.sample);
  }
}

void SlowSamples::append(Part& part, PortKey place, const SlowSample& sample) {
  if (sample.empty()) return;
  Run* const run = part.empty() ? nullptr : &part.back();
  const bool is_next = run != nullptr && run->first.node == place.node && run->last + 1 == place.port;
  if (is_next && run->sample == sample && run->sample.previous == sample.previous) {
    run->last = place.port;
  } else {
    part.push_back({place, place.port, sample});
  }
}

SlowSamples SlowSamples::with(const Changes& changes) const {
  std::map<std::size_t, std::vector<std::pair<PortKey, SlowSample>>> changed;
  SlowSamples next = *this;
  for (const auto& change : changes) {
    SlowSample& sample = changed[part_of(change.first.node)].emplace_back(change).second;
    const SlowSample& old = (*this)[change.first];
    const Reading<Gauges>&before = old.gauges[ReadingKind::physical], &now = sample.gauges[ReadingKind::physical];
    sample.previous = old.previous;
    if (before && (!now || now->read_at != before->read_at)) sample.previous.set(ReadingKind::physical, before);
    next.has_previous_readings_ |= !sample.previous.empty();
    next.asked_.add(sample.gauges.kinds());
    if (sample.firmware.was_asked()) next.asked_.add(ReadingKind::firmware);
  }
  for (const auto& [number, news] : changed) {
    Part part;
    auto change = news.begin();
    for_each_place(parts_[number].get(), [&, end = news.end()](PortKey place, const SlowSample& old) {
      for (; change != end && change->first < place; ++change) append(part, change->first, change->second);
      if (change == end || change->first != place) append(part, place, old);
    });
    for (; change != news.end(); ++change) append(part, change->first, change->second);
    part.shrink_to_fit();
    next.parts_[number] = std::make_shared<const Part>(std::move(part));
  }
  return next;
}

SlowSamples::Changes SlowSamples::changes_since(const SlowSamples& earlier) const {
  Changes changes;
  for (std::size_t number = 0; number < kParts; ++number) {
    if (parts_[number] == earlier.parts_[number]) continue;
    for (const auto& part : {parts_[number], earlier.parts_[number]}) {
      for_each_place(part.get(), [&](PortKey place, const SlowSample& /*sample*/) {
        if ((*this)[place] != earlier[place]) changes.emplace(place, (*this)[place]);
      });
    }
  }
  return changes;
}

SlowSamples SlowSamples::without(std::span<const NodeId> nodes) const {
  std::bitset<kParts> concerned;
  for (const NodeId node : nodes) concerned.set(part_of(node));
  Changes gone;
  for (std::size_t number = 0; number < kParts; ++number) {
    for_each_place(concerned[number] ? parts_[number].get() : nullptr,
                   [&](PortKey place, const SlowSample& /*sample*/) {
                     if (std::ranges::binary_search(nodes, place.node)) gone.emplace(place, SlowSample{});
                   });
  }
  return with(gone);
}

SlowSamples SlowSamples::within(const Fabric& fabric) const {
  std::vector<NodeId> gone;
  for (const auto& part : parts_) {
    if (!part) continue;
    for (const Run& run : *part) {
      if (!fabric.find(run.first.node)) gone.push_back(run.first.node);
    }
  }
  std::ranges::sort(gone);
  return without(gone);
}

}  // namespace fabric_inspect::monitor
