// The forwarding and partition tables in a snapshot.
#pragma once

#include "json/reader.hpp"
#include "json/writer.hpp"
#include "model/node.hpp"

namespace fabric_inspect {

/// Members of a node's and of a port's object, where there is anything to say.
void write_routes(JsonWriter& json, const Node& node);
void write_partitions(JsonWriter& json, const Port& port);

void read_routes(const JsonValue& object, Node& node);
void read_partitions(const JsonValue& object, Port& port);

}  // namespace fabric_inspect
