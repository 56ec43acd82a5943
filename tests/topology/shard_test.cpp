#include "topology/shard.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::test {
namespace {

using topology::Shard;

/// It fails the test unless exactly one has the port.
unsigned shard_of(const Fabric& fabric, PortRef port, unsigned count) {
  std::vector<unsigned> owners;
  for (unsigned number = 1; number <= count; ++number) {
    if (Shard{number, count}.has_port(fabric, port)) owners.push_back(number);
  }
  EXPECT_THAT(owners, testing::SizeIs(1)) << fabric.label(port);
  return owners.at(0);
}

TEST(Shard, HasBothEndsOfALinkAndAnEvenShare) {
  const Fabric fabric = sim::fat_tree(4000);
  const std::vector<Link> links = fabric.links();
  for (const unsigned count : {2, 3, 8}) {
    std::vector<double> shares(count);
    for (const Link link : links) {
      const unsigned number = shard_of(fabric, link.a, count);
      ASSERT_TRUE((Shard{number, count}.has_port(fabric, link.b)));
      shares[number - 1] += count / static_cast<double>(links.size());
    }
    EXPECT_THAT(shares, testing::Each(testing::DoubleNear(1, 0.1)));
  }
}

TEST(Shard, KeepsALinkWhenOthersGoAndAHostsPortWithoutIt) {
  const Fabric whole = sim::fat_tree(200);
  std::vector<NodeIndex> every_other;
  for (NodeIndex node = 0; node < whole.nodes.size(); node += 2) every_other.push_back(node);
  Fabric half = whole;
  keep_nodes(half, every_other);
  for (const Link link : whole.links()) {
    const std::optional<PortRef> upper = half.find_port(whole.key(link.b));
    if (!upper || (!half.port(*upper).peer && whole.node(link.a).is_switch())) continue;
    EXPECT_EQ(shard_of(half, *upper, 4), shard_of(whole, link.b, 4)) << whole.label(link.b);
  }
}

TEST(Shard, OneMoreMovesOnlyWhatItTakes) {
  const Fabric fabric = sim::fat_tree(200);
  for (const Link link : fabric.links())
    EXPECT_THAT(shard_of(fabric, link.a, 5), testing::AnyOf(5, shard_of(fabric, link.a, 4)));
}

TEST(Shard, DividesAsEveryReleaseDoes) {
  Fabric fabric;
  fabric.nodes.push_back({.id = {Guid{0x0c42'a103'0000'0190}}, .kind = NodeKind::switch_});
  std::string numbers;
  for (PortNumber port = 0; port <= 24; ++port) numbers += std::to_string(shard_of(fabric, {0, port}, 7));
  EXPECT_EQ(numbers, "5444422112244771111771155");
}

TEST(Shard, IsReadAsPeopleTypeIt) {
  for (const char* text : {"2/4", " 2 / 4 ", "02/04"}) EXPECT_EQ(to_string(topology::parse_shard(text)), "2/4");
  EXPECT_TRUE(topology::parse_shard("1/1").is_whole());
  EXPECT_EQ(topology::parse_shard("64/64").number, 64);
  for (const char* text :
       {"", "/", "2", "2/", "/4", "0/4", "5/4", "1/0", "1/65", "-1/4", "1/2/3", "1.0/2", "4294967297/4"})
    EXPECT_THROW(topology::parse_shard(text), InputError) << text;
}

}  // namespace
}  // namespace fabric_inspect::test
