// Shards on different hosts, beside one exporter.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <deque>

#include "metrics/scrape.hpp"
#include "sim/builder.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

/// 20 hosts on each of 5 leaves, whose ports from 21 on lead to the spines.
class Shards : public testing::Test {
 protected:
  static constexpr NodeIndex kLeaf = 100, kSpine = 105;
  /// Enough for the routine check of every port, and for the checks to forget what rose.
  static constexpr unsigned kToSettle = 10;

  /// Each has a subnet of its own, seen from another host, to which the same is done.
  void start(Fabric truth = sim::fat_tree(100), unsigned count = 3) {
    one_.emplace(truth);
    for (unsigned number = 1; number <= count; ++number) {
      truth.origin = PortRef{number * 29 % 80, 1};
      shards_.emplace_back(truth, "default", checks::FabricQuestion{}, topology::Shard{number, count});
    }
  }

  void change(const std::function<void(sim::Subnet&)>& action) {
    action(one_->subnet);
    for (ExporterRig& shard : shards_) action(shard.subnet);
  }

  void set(PortRef port, Counter counter, double total) {
    change([&](sim::Subnet& subnet) { subnet.counters(port).set(counter, total, {}); });
  }

  void restart_all() {
    one_->restart();
    for (ExporterRig& shard : shards_) shard.restart();
  }

  /// Gives the one exporter's scrape, and expects the shards' to add up to it.
  Scrape scrape(unsigned sweeps = 1) {
    Scrape whole = one_->scrape(sweeps);
    std::map<std::string, double> wanted, joined;
    for (const auto& [name, value] : whole.series) {
      if (is_compared(name)) wanted[name] = value;
    }
    parts_.clear();
    for (ExporterRig& shard : shards_) {
      for (const auto& [name, value] : parts_.emplace_back(shard.scrape(sweeps)).series) {
        if (!is_compared(name)) continue;
        EXPECT_TRUE(!joined.contains(name) || is_of_each_shard(name)) << "twice: " << name;
        joined[name] = is_of_each_shard(name) && !has(name, "skipped") ? joined[name] + value : value;
      }
    }
    std::vector<std::string> differences;
    for (const auto& [name, value] : wanted) {
      const auto theirs = joined.extract(name);
      if (!theirs) differences.push_back("missing: " + name);
      if (theirs && !is_same(name, value, theirs.mapped()))
        differences.push_back(fmt::format("{} in place of {}: {}", theirs.mapped(), value, name));
    }
    for (const auto& [name, value] : joined) differences.push_back("extra: " + name);
    EXPECT_THAT(differences, IsEmpty());
    return whole;
  }

  /// The numbers of the shards that had such a series in the last scrape.
  std::vector<std::size_t> serving(std::string_view name, std::string_view labels) const {
    std::vector<std::size_t> numbers;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (!parts_[i].labels(name, labels).empty()) numbers.push_back(i + 1);
    }
    return numbers;
  }

  std::optional<ExporterRig> one_;
  std::deque<ExporterRig> shards_;
  std::vector<Scrape> parts_;

 private:
  static bool has(std::string_view name, std::string_view part) { return name.find(part) != name.npos; }

  /// Faults that are alike are one finding in each shard that has any.
  bool is_same(std::string_view name, double whole, double joined) const {
    if (has(name, "doctor_findings") && is_of_each_shard(name))
      return whole <= joined && joined <= whole * static_cast<double>(parts_.size());
    return joined == whole || has(name, "_seconds{");
  }

  static bool is_compared(std::string_view name) {
    const bool is_own_health = has(name, "_exporter_") && !has(name, "unread_ports") && !has(name, "refusing_ports");
    return !is_own_health && (!has(name, "congestion") || has(name, "fault_info"));
  }

  static bool is_of_each_shard(std::string_view name) {
    const auto is_of_check = [&](std::string_view check) { return has(name, check); };
    const std::array checks{"link-errors", "link-flapping", "bit-errors", "link-margin", "module-", "chip-", "-failed"};
    return has(name, "_exporter_") || (!has(name, "fault_info") && std::ranges::any_of(checks, is_of_check));
  }
};

TEST_F(Shards, DivideAFabricWithFaults) {
  sim::DemoCluster cluster = sim::demo_cluster();
  start(cluster.fabric, 4);
  set(cluster.bad_cable, Counter::symbol_errors, 5000);
  change([&](sim::Subnet& subnet) { subnet.take_down(cluster.dead_uplink); });
  const Scrape whole = scrape(2);
  for (const char* check : {"link-degraded", "link-errors", "link-down", "rail-miswired", "firmware-mixed"})
    EXPECT_THAT(whole.labels("doctor_fault_info", check), testing::Not(IsEmpty())) << check;
  EXPECT_THAT(serving("subnet_manager_info", ""), ElementsAre(1));
}

TEST_F(Shards, ServeASwitchEvenWithNoneOfItsLinks) {
  sim::Builder builder;
  for (unsigned host = 0; host < 80; ++host) builder.add(sim::kConnectX6, "n" + std::to_string(host) + " mlx5_0");
  NodeIndex last = builder.add(sim::kQuantum, "first");
  for (NodeIndex host = 0; host < 80; ++host) {
    const NodeIndex next = host % 4 == 3 ? builder.add(sim::kQuantum, "next" + std::to_string(host)) : last;
    builder.cable(host, last);
    if (next != last) builder.cable(std::exchange(last, next), next);
  }
  builder.add_manager({0, 1}, ManagerState::master, 0);
  start(builder.finish({0, 1}), 9);
  EXPECT_THAT(scrape(2).labels("switch_uptime_seconds"), SizeIs(21));
}

TEST_F(Shards, ServePlanesAsOneDeviceAndTwinsOnce) {
  sim::Builder builder;
  for (unsigned host = 0; host < 80; ++host) builder.add(sim::kConnectX6, "n" + std::to_string(host) + " mlx5_0");
  const NodeIndex leaf = builder.add(sim::kQuantum3, "leaf");
  for (NodeIndex host = 0; host < 80; ++host) builder.cable(host, leaf);
  for (unsigned host = 0; host < 4; ++host) {
    const NodeIndex gpu = builder.add(sim::kConnectX8, "gpu" + std::to_string(host) + " mlx5_0");
    for (int plane = 0; plane < 4; ++plane) builder.cable(gpu, leaf, LinkRate{Width::x1, Speed::xdr});
    builder.join_planes(gpu);
  }
  builder.add_manager({0, 1}, ManagerState::master, 0);
  Fabric fabric = builder.finish({0, 1});
  for (const NodeIndex twin : {12, 14, 16})
    fabric.port({twin, 1}).address.edit().port_guid = fabric.port({10, 1}).address->port_guid;
  start(fabric);
  const Scrape whole = scrape();
  EXPECT_EQ(std::ranges::count(whole.values("hca_rate_bytes_per_second"), 100e9), 4);
  EXPECT_THAT(whole.values("exporter_unread_ports", "duplicate_guid"), ElementsAre(3));
}

TEST_F(Shards, KeepALinkWhileItIsDownAndWhenItReturnsAfterARestart) {
  start();
  std::vector<PortRef> ports{{kLeaf, 5}, {kLeaf + 4, 8}};
  for (const PortNumber port : std::to_array<PortNumber>({1, 4, 9, 16, 23, 25})) ports.push_back({kSpine, port});
  const auto shards_with = [&](std::string_view name) {
    std::vector<std::vector<std::size_t>> numbers;
    numbers.reserve(ports.size());
    for (const PortRef port : ports) numbers.push_back(serving(name, one_->at(port)));
    return numbers;
  };
  scrape();
  const auto before = shards_with("switch_port_link_downed_total");
  ASSERT_THAT(before, testing::Each(SizeIs(1)));

  for (const PortRef port : ports) change([&](sim::Subnet& subnet) { subnet.take_down(port); });
  EXPECT_EQ(std::ranges::count(scrape(kToSettle).values("switch_port_link_up"), 0), 14);
  EXPECT_EQ(shards_with("switch_port_link_up"), before);

  restart_all();
  EXPECT_THAT(scrape(2).labels("doctor_fault_info", "link-down"), testing::Not(IsEmpty()));
  for (const PortRef port : ports) change([&](sim::Subnet& subnet) { subnet.bring_up(port); });
  scrape(kToSettle);
  EXPECT_EQ(shards_with("switch_port_link_downed_total"), before);
}

TEST_F(Shards, StillReportADeadCableWhicheverOfThemRestarts) {
  start();
  scrape();
  for (const PortNumber port : std::to_array<PortNumber>({21, 23, 29, 37}))
    change([&](sim::Subnet& subnet) { subnet.take_down({kLeaf + 1, port}); });
  ASSERT_THAT(scrape(kToSettle).labels("doctor_fault_info", "link-down"), SizeIs(4));
  for (ExporterRig& restarted : shards_) {
    restarted.restart();
    std::size_t reports = 0;
    for (ExporterRig& shard : shards_)
      reports += shard.scrape().labels("doctor_fault_info", R"(name="leaf0002")").size();
    EXPECT_EQ(reports, 4);
  }
}

TEST_F(Shards, FindTheLinksOfCablesThatWereSwapped) {
  start();
  scrape();
  change([](sim::Subnet& subnet) {
    Fabric& truth = subnet.edit();
    for (PortNumber port = 21; port <= 30; ++port) {
      const PortRef a{kLeaf, port}, b{kLeaf + 3, static_cast<PortNumber>(port + 10)};
      const PortRef was = *truth.port(a).peer;
      truth.connect(a, *truth.port(b).peer);
      truth.connect(b, was);
    }
  });
  EXPECT_THAT(scrape(kToSettle).values("switch_port_link_up"), testing::AllOf(SizeIs(300), testing::Each(1)));
}

TEST_F(Shards, ReportALostLeafAndASilentHostOnce) {
  start();
  scrape();
  change([](sim::Subnet& subnet) {
    for (PortNumber port = 21; port <= 40; ++port) subnet.take_down({kLeaf + 4, port});
    subnet.behaviour(3).ignored_class = mad::Class::performance;
  });
  const Scrape whole = scrape(kToSettle);
  EXPECT_THAT(whole.values("doctor_findings", R"("link-down",severity="error")"), ElementsAre(1));
  EXPECT_EQ(std::ranges::count(whole.values("hca_collect_timeout"), 1), 1);
}

TEST_F(Shards, CompareFirmwareThatIsInDifferentShards) {
  Fabric fabric = sim::fat_tree(100);
  for (const NodeIndex host : {0, 2, 4, 6}) {
    fabric.nodes[host].firmware.edit().psid = "DEL0000000010";
    if (host == 6) fabric.nodes[host].firmware.edit().version = {20, 31, 1014};
  }
  start(fabric, 8);
  EXPECT_THAT(scrape().labels("doctor_fault_info", "firmware-mixed"), SizeIs(1));
}

TEST_F(Shards, ExcuseWhatASwitchsRebootLeftAndBlameWhatStandsOut) {
  start();
  for (const Port& port : one_->subnet.truth().nodes[kSpine].ports) {
    if (!port.peer) continue;
    set(*port.peer, Counter::link_downed, 1);
    set(*port.peer, Counter::symbol_errors, 65535);
  }
  for (NodeIndex host = 0; host < kLeaf; ++host) set({host, 1}, Counter::rcv_errors, host == 42 ? 9000 : 200);
  for (ExporterRig& shard : shards_) parts_.push_back(shard.scrape());
  EXPECT_THAT(one_->scrape().labels("doctor_fault_info"), ElementsAre(testing::HasSubstr("node00043")));
  EXPECT_THAT(serving("doctor_fault_info", ""), SizeIs(1));
  EXPECT_THAT(serving("doctor_fault_info", "node00043"), SizeIs(1));
}

TEST_F(Shards, ExcuseASwitchsRebootEvenWithOneOfItsLinks) {
  start(sim::fat_tree(100), 24);
  for (const Port& port : one_->subnet.truth().nodes[kSpine].ports) {
    if (!port.peer) continue;
    set(*port.peer, Counter::link_downed, 1);
    set(*port.peer, Counter::symbol_errors, 5000);
  }
  for (ExporterRig& shard : shards_) EXPECT_THAT(shard.scrape().labels("doctor_fault_info", "link-errors"), IsEmpty());
}

TEST_F(Shards, NameASlowReceiverAndNoneOfItsVictims) {
  start();
  change([](sim::Subnet& subnet) {
    constexpr double half_the_time = 25e9 / (sim::kTick + 1) / 2;
    subnet.counters({kLeaf, 3}).set_rate(Counter::xmit_wait, half_the_time, subnet.clock().now());
    for (const Port& port : subnet.truth().nodes[kLeaf].ports) {
      if (port.number > 20)
        subnet.counters(*port.peer).set_rate(Counter::xmit_wait, half_the_time, subnet.clock().now());
    }
    for (PortNumber port = 21; port <= 40; ++port)
      subnet.counters({kLeaf + 1, port}).set_rate(Counter::xmit_wait, half_the_time, subnet.clock().now());
  });
  const std::vector<std::string> root = one_->scrape(3).labels("doctor_fault_info");
  ASSERT_THAT(root, SizeIs(1));
  std::vector<std::string> found;
  for (ExporterRig& shard : shards_) {
    const Scrape part = shard.scrape(3);
    std::ranges::copy(part.labels("doctor_fault_info"), std::back_inserter(found));
    EXPECT_THAT(part.labels("doctor_skipped_info", R"("congestion",cause="part_of_fabric")"), SizeIs(1));
  }
  EXPECT_EQ(found, root);
}

}  // namespace
}  // namespace fabric_inspect::test
