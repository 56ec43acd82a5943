#include "diff/diff.hpp"

#include <gmock/gmock.h>

#include "aisle.hpp"
#include "diff/change_filter.hpp"
#include "exports/exports.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"

namespace fabric_inspect::diff {
namespace {

using test::Aisle;
using test::told;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct DiffFabrics : ::testing::Test {
  std::vector<std::string> changes(DiffOptions options = {}) const {
    return told(diff_fabrics(old.walked(), now.walked(), options));
  }
  std::vector<std::string> undone() const { return told(diff_fabrics(now.walked(), old.walked())); }
  Aisle old, now;
};

TEST_F(DiffFabrics, TellsOfAHostOnceWithAllItsAdapters) {
  for (Aisle* aisle : {&old, &now}) aisle->cable(aisle->add_adapter("n2 mlx5_1"), aisle->at("b").node);
  now.unplug(now.at("n2 mlx5_1"));
  EXPECT_THAT(changes(), ElementsAre("adapter_gone: n2 mlx5_1, was at b port 3"));
  now.unplug(now.at("n2 mlx5_0"));
  EXPECT_THAT(changes(), ElementsAre("host_gone: n2, was at a port 2, b port 3"));
  EXPECT_THAT(undone(), ElementsAre("host_new: n2, at a port 2, b port 3"));
}

TEST_F(DiffFabrics, TellsOfASwitchOnceWithTheHostsBehindIt) {
  now.unplug(now.at("b", 7));
  EXPECT_THAT(changes(), ElementsAre("cable_gone: b port 7 to s port 2"));
  now.unplug(now.at("b", 8));
  EXPECT_THAT(changes(), ElementsAre("switch_gone: b (0x0000000000000200), with 2 hosts: n[3-4]"));
  now.unplug(now.at("n4 mlx5_0"));
  now.cable(now.at("n4 mlx5_0"), now.at("a", 3));
  EXPECT_THAT(changes(), ElementsAre("switch_gone: b (0x0000000000000200), with 1 host: n3",
                                     "cable_moved: n4 mlx5_0 port 1: from b port 2 to a port 3"));
}

TEST_F(DiffFabrics, TellsASwapFromTwoMoves) {
  const PortRef was_n2 = now.unplug(now.at("n2 mlx5_0"));
  now.cable(now.at("n2 mlx5_0"), now.unplug(now.at("n3 mlx5_0")));
  now.cable(now.at("n3 mlx5_0"), was_n2);
  EXPECT_THAT(changes(),
              ElementsAre("cables_swapped: n2 mlx5_0 port 1 is now at b port 1, and n3 mlx5_0 port 1 at a port 2"));
  now.unplug(was_n2);
  now.cable(now.at("n3 mlx5_0"), now.at("a", 5));
  EXPECT_THAT(changes(), ElementsAre("cable_moved: n2 mlx5_0 port 1: from a port 2 to b port 1",
                                     "cable_moved: n3 mlx5_0 port 1: from b port 1 to a port 5"));
}

TEST_F(DiffFabrics, FollowsAnUplinkWhicheverEndMoved) {
  now.cable(now.at("a", 6), now.unplug(now.at("a", 7)));
  now.unplug(now.at("b", 8));
  now.cable(now.at("b", 5), now.at("t", 5));
  EXPECT_THAT(changes(), ElementsAre("cable_moved: b port 5: from t port 2 to t port 5, and out of port 8",
                                     "cable_moved: s port 1: from a port 7 to a port 6"));
}

TEST_F(DiffFabrics, KnowsAReplacementByItsPlaceWhateverItsName) {
  now.node("n3 mlx5_0").id.guid = Guid{0xa00};
  now.node("n3 mlx5_0").description = "MT4123 ConnectX6 Mellanox Technologies";
  now.node("b").id.guid = Guid{0xb00};
  now.node("b").description = "Quantum Mellanox Technologies";
  EXPECT_THAT(
      changes(),
      ElementsAre("switch_replaced: Quantum Mellanox Technologies: 0x0000000000000b00, was 0x0000000000000200 (b)",
                  HasSubstr("adapter_replaced: MT4123")));
}

TEST_F(DiffFabrics, TakesAnotherHostInTheSamePortForNoReplacement) {
  now.cable({now.add_adapter("n9 mlx5_0"), 1}, now.unplug(now.at("n2 mlx5_0")));
  EXPECT_THAT(changes(), ElementsAre("host_gone: n2, was at a port 2", "host_new: n9, at a port 2"));
}

TEST_F(DiffFabrics, ComparesRatesOnlyAsFarAsBothSidesKnowThem) {
  now.cable(now.at("a", 7), now.at("s", 1), {Width::x2, Speed::hdr});
  now.cable(now.at("n2 mlx5_0"), now.at("a", 2), {Width::x4, Speed::edr});
  for (const PortRef end : {now.at("b", 1), now.at("n3 mlx5_0")}) now.fabric.port(end).link.edit().speed.reset();
  EXPECT_THAT(changes(), ElementsAre("link_narrower: a port 7 to s port 1: 2xHDR, was 4xHDR",
                                     "link_slower: n2 mlx5_0 port 1 to a port 2: 4xEDR, was 4xHDR"));
  EXPECT_THAT(undone(), ElementsAre(HasSubstr("link_wider"), HasSubstr("link_faster")));
}

TEST_F(DiffFabrics, ComparesFactsThatBothSidesHold) {
  const auto count = [](Aisle& aisle, std::uint64_t symbol_errors, std::uint64_t link_downed) {
    auto reading = std::make_shared<CounterReading>();
    reading->values.set_from_field(Counter::symbol_errors, symbol_errors, 16);
    reading->values.set(Counter::link_downed, link_downed);
    reading->values.set(Counter::tx_data, symbol_errors);
    aisle.fabric.port(aisle.at("a", 2)).counters = *reading;
  };
  now.node("a").firmware = Firmware{{27, 2, 0}, "MT_1"};
  now.fabric.port(now.at("n1 mlx5_0")).address.edit().lid = Lid{99};
  count(now, 65535, 0);
  EXPECT_THAT(changes(), IsEmpty());
  old.node("a").firmware = Firmware{{27, 1, 0}, "MT_1"};
  now.node("s").description = "spine";
  count(old, 35, 4);
  EXPECT_THAT(
      changes({.lids = true}),
      ElementsAre("errors_risen: a port 2 to n2 mlx5_0 port 1: SymbolErrorCounter +65,500 (stuck at its maximum)",
                  "renamed: 's' is now 'spine' (0x0000000000000300)", HasSubstr("firmware_changed: a: 27."),
                  "lid_changed: n1 mlx5_0 port 1: 99, was 5"));
}

TEST_F(DiffFabrics, CallsWhatLiesBehindAGapNotSeen) {
  now.silence(now.at("s", 2));
  EXPECT_THAT(changes(), ElementsAre("cable_gone: b port 7 to s port 2"));  // b's end is down
  now.silence(now.at("t", 2));
  EXPECT_THAT(changes(),
              ElementsAre("not_seen: b (0x0000000000000200), with 2 hosts: n[3-4]; behind a gap in the new walk"));
  EXPECT_THAT(undone(), ElementsAre(HasSubstr("behind a gap in the old walk")));
  old = now;
  EXPECT_THAT(changes(), IsEmpty());
}

TEST_F(DiffFabrics, NotesSomethingSilentInAPortThatWasEmpty) {
  old.unplug(old.at("a", 2));
  now.silence(now.at("a", 2));
  EXPECT_THAT(changes(), ElementsAre("not_seen: whatever is new at a port 2: no_answer"));
}

TEST_F(DiffFabrics, FiltersByWhatEitherSideSelects) {
  now.unplug(now.at("n2 mlx5_0"));
  now.unplug(now.at("n4 mlx5_0"));
  ChangeFilter filter({{"n2", "n7"}});
  filter.add(now.walked());
  filter.add(old.walked());
  std::vector<Change> found = diff_fabrics(old.walked(), now.walked());
  std::erase_if(found, [&](const Change& change) { return !filter.admits(change); });
  EXPECT_THAT(told(found), ElementsAre("host_gone: n2, was at a port 2"));
  EXPECT_EQ(filter.describe_missing_hosts(), "1 host is on neither side: n7");
}

TEST_F(DiffFabrics, FindsNoDifferenceInADumpCutAnywhere) {
  std::ostringstream dump;
  old.node("n2 mlx5_0").description = "n2 \"caf\xc3\xa9\" w=1";
  saved::write_ibnetdiscover(dump, old.walked());
  const std::string text = dump.str();
  EXPECT_THAT(told(diff_fabrics(old.walked(), saved::read_ibnetdiscover(text, "dump"))), IsEmpty());
  old = now;
  dump.str("");
  saved::write_ibnetdiscover(dump, old.walked());
  for (std::size_t size = dump.str().find("[1]"); size < dump.str().size(); size += 7) {
    const Fabric cut = saved::read_ibnetdiscover(dump.str().substr(0, size), "dump");
    EXPECT_THAT(told(diff_fabrics(old.walked(), cut)), ::testing::Each(HasSubstr("not_seen"))) << size;
    EXPECT_THAT(told(diff_fabrics(cut, old.walked())), ::testing::Each(HasSubstr("not_seen"))) << size;
  }
}

}  // namespace
}  // namespace fabric_inspect::diff
