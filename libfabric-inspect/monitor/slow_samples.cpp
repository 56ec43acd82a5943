#include "monitor/slow_samples.hpp"

#include <algorithm>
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
  const auto found = std::ranges::lower_bound(*part, place, {}, &Part::value_type::first);
  return found != part->end() && found->first == place ? found->second : nothing;
}

SlowSamples SlowSamples::with(const Changes& changes) const {
  std::map<std::size_t, Part> changed;
  SlowSamples next = *this;
  for (const auto& change : changes) {
    SlowSample& sample = changed[part_of(change.first.node)].emplace_back(change).second;
    const SlowSample& old = (*this)[change.first];
    const Reading<Gauges>&before = old.gauges[ReadingKind::physical], &now = sample.gauges[ReadingKind::physical];
    sample.previous = old.previous;
    if (before && (!now || now->read_at != before->read_at)) sample.previous.set(ReadingKind::physical, before);
    next.has_previous_readings_ |= !sample.previous.empty();
  }
  for (const auto& [number, news] : changed) {
    Part part;
    const Part none;
    const auto place = &Part::value_type::first;
    std::ranges::set_union(news, parts_[number] ? *parts_[number] : none, std::back_inserter(part), {}, place, place);
    std::erase_if(part, [](const auto& entry) { return entry.second.empty(); });
    next.parts_[number] = std::make_shared<const Part>(std::move(part));
  }
  return next;
}

SlowSamples::Changes SlowSamples::changes_since(const SlowSamples& earlier) const {
  Changes changes;
  for (std::size_t number = 0; number < kParts; ++number) {
    if (parts_[number] == earlier.parts_[number]) continue;
    for (const auto& part : {parts_[number], earlier.parts_[number]}) {
      if (!part) continue;
      for (const auto& [place, sample] : *part) {
        if ((*this)[place] != earlier[place]) changes.emplace(place, (*this)[place]);
      }
    }
  }
  return changes;
}

SlowSamples SlowSamples::within(const Fabric& fabric) const {
  Changes gone;
  for (const auto& part : parts_) {
    if (!part) continue;
    for (const auto& [place, sample] : *part) {
      if (!fabric.find(place.node)) gone.emplace(place, SlowSample{});
    }
  }
  return with(gone);
}

}  // namespace fabric_inspect::monitor
