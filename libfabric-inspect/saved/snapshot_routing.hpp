// Multicast tables, adaptive routing, lane tables and SLs as JSON. The readers throw InputError.
#pragma once

#include "json/reader.hpp"
#include "json/writer.hpp"
#include "model/switch_tables.hpp"

namespace fabric_inspect::saved {

void write_multicast_table(json::Writer& json, const MulticastTable& table);
MulticastTable read_multicast_table(const json::Value& value);

void write_adaptive_routing(json::Writer& json, const AdaptiveRouting& state);
AdaptiveRouting read_adaptive_routing(const json::Value& value);

void write_lane_tables(json::Writer& json, const LaneTables& tables);
LaneTables read_lane_tables(const json::Value& value);

/// A member of the snapshot, where there are any.
void write_service_levels(json::Writer& json, const ServiceLevels& levels);
ServiceLevels read_service_levels(const json::Value& snapshot);

}  // namespace fabric_inspect::saved
