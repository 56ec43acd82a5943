#include "fuzz/harness.hpp"

#include <stdexcept>

#include "base/text.hpp"
#include "sim/builder.hpp"
#include "support/scratch.hpp"

namespace fabric_inspect::fuzz {
namespace {

/// Every port costs time in every run.
sim::Product with_ports(sim::Product product, PortNumber ports) {
  product.ports = ports;
  return product;
}

Fabric build_small_fabric() {
  sim::Builder builder;
  const NodeIndex leaf1 = builder.add(with_ports(sim::kSwitchX, 5), "leaf1");
  const NodeIndex leaf2 = builder.add(with_ports(sim::kQuantum3, 5), "leaf2");
  const NodeIndex spine = builder.add(with_ports(sim::kQuantum2, 4), "spine");
  const NodeIndex node1 = builder.add(sim::kConnectX6, "node1 mlx5_0");
  const NodeIndex node3 = builder.add(sim::kConnectX8, "node3 mlx5_0");
  builder.add_aggregation_node(spine);
  builder.cable(node1, leaf1);
  builder.cable(builder.add(sim::kConnectX3, "node2 mlx4_0"), leaf1);
  builder.cable(node3, leaf2);
  builder.cable(node3, leaf2);
  builder.join_planes(node3);
  builder.cable(builder.add(sim::kConnectX7, "node4 mlx5_0"), leaf2);
  for (const NodeIndex leaf : {leaf1, leaf1, leaf2}) builder.cable(leaf, spine);
  builder.add_manager({node1, 1}, ManagerState::master, 15);
  builder.add_manager({spine, 0}, ManagerState::standby, 1);
  return builder.finish({node1, 1});
}

}  // namespace

void require(bool holds, std::string_view rule) {
  if (!holds) throw std::logic_error("broken rule: " + std::string(rule));
}

void require_printable(std::string_view text) {
  for (const std::string_view piece : split(text, "\t\n")) {
    if (printable(piece) != piece) require(false, "what is shown is printable, unlike " + printable(piece));
  }
}

std::vector<std::string_view> parts_of(std::string_view input) {
  constexpr std::string_view separator = "\n--\n";
  std::vector<std::string_view> parts;
  for (std::size_t end = input.find(separator); end != std::string_view::npos; end = input.find(separator)) {
    parts.push_back(input.substr(0, end));
    input.remove_prefix(end + separator.size());
  }
  parts.push_back(input);
  return parts;
}

std::string as_file(std::string_view bytes, const std::string& name) {
  static const test::Scratch scratch;
  return scratch.write(name, bytes);
}

const Fabric& small_fabric() {
  static const Fabric fabric = build_small_fabric();
  return fabric;
}

}  // namespace fabric_inspect::fuzz
