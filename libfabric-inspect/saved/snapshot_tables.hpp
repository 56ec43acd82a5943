// The forwarding and partition tables in a snapshot.
#pragma once

#include "json/reader.hpp"
#include "json/writer.hpp"
#include "model/node.hpp"

namespace fabric_inspect::saved {

/// Members of a node's and of a port's object, where there is anything to say.
void write_routes(json::Writer& json, const Node& node);
void write_partitions(json::Writer& json, const Port& port);

void read_routes(const json::Value& object, Node& node);
void read_partitions(const json::Value& object, Port& port);

}  // namespace fabric_inspect::saved
