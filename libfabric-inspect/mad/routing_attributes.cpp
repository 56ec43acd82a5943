#include "mad/routing_attributes.hpp"

#include <algorithm>
#include <bit>

namespace fabric_inspect::mad {

void decode_multicast_block(Bytes data, unsigned block, unsigned position, MulticastTable& into) {
  using namespace multicast_table;
  for (unsigned i = 0; i < kLidsInBlock; ++i) {
    for (auto mask = get<unsigned>(data, bytes_at(2 * i, 2)); mask != 0; mask &= mask - 1) {
      const auto port =
          static_cast<PortNumber>(position * kPortsInMask + static_cast<unsigned>(std::countr_zero(mask)));
      std::vector<PortNumber>& ports = into[static_cast<Lid>(kFirstMulticastLid + block * kLidsInBlock + i)];
      ports.insert(std::ranges::upper_bound(ports, port), port);
    }
  }
}

LaneTable decode_lane_table(Bytes data) {
  LaneTable table{};
  for (unsigned level = 0; level < table.size(); ++level) table[level] = get<VirtualLane>(data, lane_of_level(level));
  return table;
}

void decode_adaptive_routing(Bytes ar_info, AdaptiveRouting& into) {
  using namespace adaptive_routing;
  const std::uint16_t levels = get<bool>(ar_info, kIsByLevel) ? get<std::uint16_t>(ar_info, kLevels) : UINT16_MAX;
  into.is_supported = true;
  into.is_on = get<bool>(ar_info, kIsOn) && levels != 0;
  into.service_levels = into.is_on ? levels : 0;
}

void encode_query(LevelQuery query, Mad& mad) {
  using namespace subnet_admin;
  const MutableBytes record = MutableBytes(mad).subspan(attribute_offset(Class::subnet_admin));
  put(mad, kComponentMask, query.is_of_group() ? kByGroupLid : kByBothLids);
  put(record, query.is_of_group() ? kGroupLid : kPathDestination, query.destination);
  if (!query.is_of_group()) put(record, kPathSource, query.source);
}

std::optional<ServiceLevel> decode_level(LevelQuery query, Bytes record) {
  using namespace subnet_admin;
  if (query.is_of_group())
    return get<Lid>(record, kGroupLid) == query.destination ? std::optional(get<ServiceLevel>(record, kGroupLevel))
                                                            : std::nullopt;
  const bool is_same =
      get<Lid>(record, kPathSource) == query.source && get<Lid>(record, kPathDestination) == query.destination;
  return is_same ? std::optional(get<ServiceLevel>(record, kPathLevel)) : std::nullopt;
}

}  // namespace fabric_inspect::mad
