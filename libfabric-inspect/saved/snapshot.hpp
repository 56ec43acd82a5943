// A whole Fabric as JSON: docs/schemas/snapshot.schema.json. Reading one and writing it again gives the same bytes.
#pragma once

#include <iosfwd>
#include <span>

#include "json/reader.hpp"
#include "json/writer.hpp"
#include "model/fabric.hpp"
#include "saved/snapshot_nodes.hpp"

namespace fabric_inspect::saved {

/// Members may be added within a version. Anything else needs a new one, and a reader for each before it.
inline constexpr unsigned kSnapshotVersion = 1;

void write_snapshot(std::ostream& out, const Fabric& fabric);

/// Into an object that is open, for documents that hold a fabric and more.
void write_snapshot_members(json::Writer& json, const Fabric& fabric);

/// The members of a node, with these of its ports.
void write_snapshot_node(json::Writer& json, const Fabric& fabric, const Node& node, std::span<const Port> ports);

/// "guid", "instance" where needed, and "port".
void write_port_reference(json::Writer& json, const Fabric& fabric, PortRef ref);

/// The member "gaps".
void write_gaps(json::Writer& json, const Fabric& fabric);

/// Both throw InputError, which names the place of the fault. `nodes` are those that the document has streamed.
Fabric read_snapshot(const json::Document& document, SnapshotNodes nodes = {});
Fabric read_snapshot_members(const json::Value& object, SnapshotNodes nodes = {});

}  // namespace fabric_inspect::saved
