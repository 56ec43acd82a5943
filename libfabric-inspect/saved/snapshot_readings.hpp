// The readings in a snapshot. Each is a member named after its kind, and one more, KIND_missing, for a cause.
#pragma once

#include "json/reader.hpp"
#include "json/writer.hpp"
#include "model/firmware.hpp"
#include "model/gauges.hpp"
#include "model/node.hpp"
#include "model/reading.hpp"

namespace fabric_inspect::saved {

/// Members of a node's and of a port's object, where there is anything to say.
void write_readings(json::Writer& json, const Node& node);
void write_readings(json::Writer& json, const Port& port);
void read_readings(const json::Value& object, Node& node);
void read_readings(const json::Value& object, Port& port);

/// The same for what a monitor polls.
void write_slow_readings(json::Writer& json, const GaugeReadings& gauges, const Reading<Firmware>& firmware);
void read_slow_readings(const json::Value& object, GaugeReadings& gauges, Reading<Firmware>& firmware);

}  // namespace fabric_inspect::saved
