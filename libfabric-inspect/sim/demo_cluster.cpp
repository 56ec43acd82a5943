#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/builder.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::sim {
namespace {

constexpr unsigned kGpuHosts = 32;
constexpr unsigned kRails = 8;
constexpr unsigned kStorageHosts = 40;
constexpr unsigned kSpines = 8;
constexpr PortNumber kFirstUplink = 33;

NodeIndex add_sharp_switch(Builder& builder, std::string description) {
  const NodeIndex index = builder.add(kQuantum2, std::move(description));
  builder.add_aggregation_node(index);
  return index;
}

NodeIndex add_leaf(Builder& builder, std::string description, const std::vector<NodeIndex>& spines, unsigned to_each) {
  const NodeIndex leaf = add_sharp_switch(builder, std::move(description));
  PortNumber uplink = kFirstUplink;
  for (const NodeIndex spine : spines) {
    for (unsigned i = 0; i < to_each; ++i) {
      const auto& ports = builder.fabric.nodes[spine].ports;
      const auto free = std::ranges::find_if(ports, [](const Port& port) { return !port.peer; });
      builder.cable(PortRef{leaf, uplink++}, PortRef{spine, free->number});
    }
  }
  return leaf;
}

std::vector<PortRef> add_gpu_host(Builder& builder, unsigned number, const std::vector<NodeIndex>& rails) {
  std::vector<PortRef> adapters;
  for (unsigned rail = 0; rail < kRails; ++rail) {
    Product product = kConnectX7;
    if (number == 28) product.firmware = {28, 36, 1010};
    const PortRef adapter{builder.add(product, fmt::format("gpu{:02} mlx5_{}", number, rail)), 1};
    const bool is_swapped = number == 19 && (rail == 4 || rail == 5);
    const Width width = number == 7 && rail == 3 ? Width::x2 : Width::x4;
    builder.cable(adapter, {rails[is_swapped ? rail ^ 1 : rail], static_cast<PortNumber>(number)},
                  {{width, Speed::ndr}});
    adapters.push_back(adapter);
  }
  return adapters;
}

PortRef add_storage_host(Builder& builder, unsigned number, NodeIndex leaf) {
  Product product = kConnectX6;
  if (number >= 37) {
    product.psid = "DEL0000000013";
    product.firmware = {20, 38, 1002};
  }
  const std::string name =
      number == 22 ? "MT4123 ConnectX6   Mellanox Technologies" : fmt::format("store{:02} mlx5_0", number);
  const NodeIndex adapter = builder.add(product, name);
  builder.cable(adapter, leaf);
  return {adapter, 1};
}

}  // namespace

DemoCluster demo_cluster() {
  Builder builder;
  DemoCluster cluster;
  const NodeIndex admin = builder.add(kConnectX6, "admin1 mlx5_0");

  std::vector<NodeIndex> spines{add_sharp_switch(builder, "MF0;spine1:MQM9700/U1")};
  while (spines.size() < kSpines)
    spines.push_back(add_sharp_switch(builder, fmt::format("spine{}", spines.size() + 1)));
  builder.fabric.nodes[spines[0]].managed = true;
  builder.fabric.nodes[spines[0]].firmware.edit().psid = "MT_0000000577";

  std::vector<NodeIndex> rails;
  while (rails.size() < kRails) rails.push_back(add_leaf(builder, fmt::format("rail{}", rails.size()), spines, 4));
  builder.fabric.nodes[rails[6]].firmware.edit().version = {31, 2010, 4102};
  const std::array storage_leaves{add_leaf(builder, "storage1", spines, 2), add_leaf(builder, "storage2", spines, 2)};

  for (unsigned number = 1; number <= kGpuHosts; ++number) {
    cluster.gpu_hosts.push_back(add_gpu_host(builder, number, rails));
  }
  for (unsigned number = 1; number <= kStorageHosts; ++number) {
    cluster.storage_hosts.push_back(
        add_storage_host(builder, number, storage_leaves[(number - 1) * 2 / kStorageHosts]));
  }
  builder.cable(admin, storage_leaves[0]);
  builder.cable(builder.add(kConnectX6, "login1 mlx5_0"), storage_leaves[1]);

  builder.add_manager({admin, 1}, ManagerState::master, 15);
  builder.add_manager({spines[0], 0}, ManagerState::standby, 7);
  cluster.fabric = builder.finish({admin, 1});
  cluster.dead_uplink = {rails[5], kFirstUplink + 14};
  cluster.bad_cable = {rails[2], 12};
  cluster.flapping_link = {rails[1], kFirstUplink + 22};
  cluster.dirty_connector = cluster.gpu_hosts[22][6];
  cluster.thin_margin = {rails[3], kFirstUplink + 8};
  cluster.hot_module = {spines[3], 9};
  cluster.failed_fan = storage_leaves[1];
  return cluster;
}

}  // namespace fabric_inspect::sim
