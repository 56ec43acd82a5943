#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::saved {

/// Builds a Fabric from a file that lists nodes, ports and links in any order. Throws InputError past a limit.
class FabricBuilder {
 public:
  FabricBuilder(std::string name, Provenance source) : name_(std::move(name)), fabric_{.source = source} {}

  /// Each of these adds what is new, after which earlier references are void.
  NodeIndex mention(Guid guid);
  Port& port(PortRef ref);
  /// Port 0 stands for a whole switch.
  Address& address(PortRef ref) { return ref.port == 0 ? switch_addresses_[ref.node] : port(ref).address.edit(); }

  std::optional<NodeIndex> find(Guid guid) const;
  Node& node(NodeIndex index) { return fabric_.nodes[index]; }
  bool empty() const { return fabric_.nodes.empty(); }

  /// A port that has another cable already keeps that, and this one becomes a gap.
  void connect(PortRef a, PortRef b, std::size_t line);

  void add_gap(Gap gap) { fabric_.gaps.push_back(std::move(gap)); }
  void add_gaps(std::vector<Gap> gaps);

  /// Where the file is known to hold every link, a switch's other ports are down.
  Fabric finish(bool holds_every_link);

 private:
  void complete_switch(NodeIndex index, bool holds_every_link);

  std::string name_;
  Fabric fabric_;
  std::vector<Address> switch_addresses_;  // beside the nodes
  std::unordered_map<Guid, NodeIndex> index_;
  std::size_t port_count_ = 0;
  std::vector<bool> is_contested_;  // by node
};

constexpr bool is_cable_port(std::uint64_t number) { return number >= 1 && number <= 254; }

/// Adds a gap for each port that is up and leads nowhere.
void report_open_ends(Fabric& fabric);

/// Takes from another file of the same run what `fabric` does not know of its nodes and ports. The links stay.
void fill_in(Fabric& fabric, const Fabric& other);

}  // namespace fabric_inspect::saved
