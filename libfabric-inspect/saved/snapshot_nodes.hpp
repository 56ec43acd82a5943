// The nodes of a snapshot, which are nearly all of it, and so are decoded while the text is parsed.
#pragma once

#include <cstdint>
#include <exception>
#include <string_view>
#include <vector>

#include "json/reader.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::saved {

class SnapshotNodes {
 public:
  /// For the Document that has the array at this path. This must outlast its parsing.
  json::StreamedArray stream(std::vector<std::string_view> path);

  /// Gives them to a fabric that has none, in order and cabled. `array` is theirs in the document, which need not have
  /// streamed it. Throws InputError, also for what was streamed: a fault of the text, or its version, is told first.
  void move_to(Fabric& fabric, const json::Value& array) &&;

 private:
  /// A port's "peer", whose node may come later.
  struct Peer {
    NodeId node;
    PortNumber port;
    PortNumber of_port;
    std::uint8_t of_port_item;
    std::uint32_t of_node_item;
  };

  void count(const json::Value& items);
  void decode(const json::Value& items);
  Node read_node(const json::Value& value);
  void connect(Fabric& fabric, const std::vector<NodeId>& ids_by_item, const json::Value& array) const;

  std::vector<Node> nodes_;  // in the order of the text
  std::vector<Peer> peers_;
  std::size_t node_count_ = 0, table_count_ = 0, port_count_ = 0;
  std::vector<json::Document> put_off_;
  std::exception_ptr first_fault_;
};

// What is wrong with a reference to a port.
inline constexpr std::string_view kNamesNoNode = "names a node that the snapshot does not hold";
inline constexpr std::string_view kNamesNoPort = "names a port that the snapshot does not hold";

}  // namespace fabric_inspect::saved
