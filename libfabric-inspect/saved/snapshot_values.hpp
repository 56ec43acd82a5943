// The value of each kind of reading, as JSON. The readers throw InputError.
#pragma once

#include <vector>

#include "json/reader.hpp"
#include "json/writer.hpp"
#include "model/counters.hpp"
#include "model/firmware.hpp"
#include "model/gauges.hpp"
#include "model/reading_kinds.hpp"
#include "model/routes.hpp"

namespace fabric_inspect::saved {

void write_counters(json::Writer& json, const CounterReading& reading);
CounterReading read_counters(const json::Value& value);

void write_firmware(json::Writer& json, const Firmware& firmware);
Firmware read_firmware(const json::Value& value);

void write_forwarding_table(json::Writer& json, const ForwardingTable& table);
ForwardingTable read_forwarding_table(const json::Value& value);

void write_partitions(json::Writer& json, const std::vector<PartitionKey>& keys);
std::vector<PartitionKey> read_partitions(const json::Value& value);

/// Every gauge of the kind, with null for one that is absent.
void write_gauges(json::Writer& json, ReadingKind kind, const Gauges& gauges);
Gauges read_gauges(const json::Value& value, ReadingKind kind);

}  // namespace fabric_inspect::saved
