#include "saved/snapshot.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "sim/clusters.hpp"
#include "support/property.hpp"
#include "support/sim_rig.hpp"
#include "support/thrown.hpp"
#include "survey/counters.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::saved {
namespace {

Fabric parse_snapshot(const std::string& text) { return read_snapshot(json::Document(text, "f.json")); }

/// With a twin, a gap, counters and a reading that is missing.
std::string rich_snapshot() {
  Fabric truth = sim::fat_tree(5);
  truth.nodes[2].id = truth.nodes[1].id;
  truth.nodes[3].description = "\"quoted\" \\ \x01 caf\xc3\xa9";
  test::SimRig rig(truth);
  rig.subnet.behaviour(4).is_silent = true;
  rig.subnet.behaviour(3).ignored_class = mad::Class::performance;
  rig.subnet.counters({0, 1}).set(Counter::tx_data, 2e19, {});
  Fabric fabric = rig.walk();
  fabric.nodes.back().ports.resize(6);
  survey::CounterReader reader(rig.scheduler);
  survey::survey_counters(reader, fabric, survey::whole_fabric(fabric).ports);
  fabric.nodes[0].firmware = truth.nodes[0].firmware;
  fabric.nodes[1].firmware = Unknown{Cause::no_answer, "silence"};
  fabric.nodes[1].mapped_name = "renamed";
  return test::snapshot_of(fabric);
}

TEST(Snapshot, ComesBackByteForByte) {
  const std::string text = rich_snapshot();
  EXPECT_THAT(text, testing::HasSubstr(R"("instance":1)"));
  EXPECT_THAT(text, testing::HasSubstr(R"("saturated":["tx_data"])"));
  EXPECT_EQ(test::snapshot_of(parse_snapshot(text)), text);
}

TEST(Snapshot, NamesThePlaceOfAFault) {
  const auto refusal = [text = rich_snapshot()](const std::string& from, const std::string& to) {
    return test::message_of<InputError>(
        [&] { parse_snapshot(std::string(text).replace(text.find(from), from.size(), to)); });
  };
  using testing::HasSubstr;
  EXPECT_THAT(refusal(R"("lid":1,)", R"("lid":"one",)"), HasSubstr("f.json: nodes[0].ports[0].lid"));
  EXPECT_THAT(refusal(R"("peer":{"guid":"0x0002)", R"("peer":{"guid":"0x0003)"),
              HasSubstr("a node that the snapshot does not hold"));
  EXPECT_THAT(refusal(R"(600","port":2})", R"(600","port":1})"), HasSubstr("contradicts"));
  EXPECT_THAT(refusal(R"("instance":1,"system)", R"("system)"), HasSubstr("twice"));
  EXPECT_THAT(refusal("snapshot/1", "snapshot/2"), HasSubstr("upgrade fabric-inspect"));
}

TEST(Snapshot, IsReadOrRefusedWhateverIsDoneToIt) {
  const std::string text = rich_snapshot();
  unsigned refused = 0;
  test::for_seeds(200, [&](test::Dice& dice) {
    std::string damaged = text;
    const std::size_t digit = damaged.find_first_of("0123456789", dice.between(0, damaged.size() - 1));
    damaged.replace(std::min(digit, damaged.size()), 1, std::to_string(dice.between(0, 300)));
    try {
      const std::string once = test::snapshot_of(parse_snapshot(damaged));
      EXPECT_EQ(test::snapshot_of(parse_snapshot(once)), once);
    } catch (const InputError&) {
      ++refused;
    }
  });
  EXPECT_GT(refused, 20U);
}

}  // namespace
}  // namespace fabric_inspect::saved
