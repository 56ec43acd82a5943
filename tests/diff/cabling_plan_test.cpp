#include "diff/plan/cabling_plan.hpp"

#include <gmock/gmock.h>

#include "aisle.hpp"
#include "base/error.hpp"
#include "diff/diff.hpp"
#include "diff/plan/plan_reader.hpp"
#include "exports/exports.hpp"
#include "support/property.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::diff {
namespace {

using test::Aisle;
using test::told;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

struct CheckPlan : ::testing::Test {
  std::vector<std::string> work(const std::string& rows) const {
    const std::string text = "from,from port,to,to port,rate\na,7,s,1\na,8,t,1\ns,2,b,7\nt,2,b,8\n" + rows;
    return told(check_plan(*read_cabling_plan(text, "plan"), aisle.walked()).work);
  }
  Aisle aisle;
  const std::string on_b = "n3,1,b,1\nn4,1,b,2\n";
};

TEST_F(CheckPlan, TakesNamesAsPeopleWriteThem) {
  aisle.node("n1 mlx5_0").description = "n1.x.org mlx5_0 ";
  aisle.node("a").description = "MF0;a:MQM8700/U1";
  EXPECT_THAT(work("N1  MLX5_0,1,A,1,HDR\nn2.x.org,,a,2,100G\nb,1,n3,mlx5_0\n0x800,1,b,2\ns,1,a,7\n"), IsEmpty());
}

TEST_F(CheckPlan, SaysWhereEachCableIsAndWhereItBelongs) {
  EXPECT_THAT(
      work("n1,1,a,2\nn2,1,a,1,NDR\nn3,1,a,3\nn5,1,b,4\n"),
      ElementsAre(
          "cable_missing: n5 port 1 to b port 4; n5 was not found",
          "cables_swapped: exchange the plugs in a port 1 (from n1 mlx5_0 port 1) and a port 2 (from n2 mlx5_0 port 1)",
          "wrong_port: the cable from n3 mlx5_0 port 1 is in b port 1, and belongs in a port 3",
          "cable_extra: n4 mlx5_0 port 1 to b port 2 is not in the plan",
          "cable_slow: n2 mlx5_0 port 1 to a port 2 runs at 4xHDR, planned NDR"));
}

TEST_F(CheckPlan, LetsAHostStandForAnyOfItsAdapters) {
  aisle.node("n2 mlx5_0").description = "n1 mlx5_1";
  EXPECT_THAT(work(on_b + "n1,1,a,2\nn1,1,a,1\n"), IsEmpty());
  EXPECT_THAT(work(on_b + "n1,1,a,5\nn1,1,a,1\n"),
              ElementsAre(HasSubstr("from n1 mlx5_1 port 1 is in a port 2, and belongs in a port 5")));
}

TEST_F(CheckPlan, DoesNotJudgeWhatIsSilentOrNameless) {
  aisle.silence(aisle.at("a", 2));
  aisle.node("n1 mlx5_0").description = "localhost HCA-1";
  EXPECT_THAT(work(on_b + "n1,1,a,1\nn2,1,a,2\n"),
              ElementsAre(HasSubstr("not_seen: a port 1 should lead to n1 port 1; it leads to port 1 of 0x"),
                          "not_seen: n2 port 1 to a port 2; behind a gap"));
}

TEST_F(CheckPlan, TakesASlashOrAColonBeforeTheAdapter) {
  EXPECT_THAT(work(on_b + "n1/mlx5_0,1,a,1\nN2: mlx5_0,1,a,2\n"), IsEmpty());
}

TEST_F(CheckPlan, SaysWhatIsInThePlaceOfAMisspeltHost) {
  EXPECT_THAT(
      work(on_b + "n01,1,a,1\nn2,1,a,2\n"),
      ElementsAre("cable_missing: n01 port 1 to a port 1; n01 was not found; a port 1 leads to n1 mlx5_0 port 1",
                  HasSubstr("cable_extra: n1 mlx5_0")));
}

TEST_F(CheckPlan, RecognisesUnmanagedSwitchesByTheirCables) {
  for (const char* name : {"a", "b", "s", "t"}) aisle.node(name).description = "Quantum Mellanox Technologies";
  EXPECT_THAT(work(on_b + "n1,1,a,1\nn2,1,a,2\n"), IsEmpty());
  EXPECT_THAT(work(on_b + "n1,1,a,1\nn2,1,a,3\n"),
              ElementsAre("wrong_port: the cable from n2 mlx5_0 port 1 is in a port 2, and belongs in a port 3"));
}

TEST_F(CheckPlan, SaysOnceThatASwitchHasAnotherName) {
  aisle.node("a").description = "switch-de779e";
  EXPECT_THAT(work(on_b + "n1,1,a,1\nn2,1,a,2\n"),
              ElementsAre("renamed: the switch in the place of 'a' is called 'switch-de779e' (0x0000000000000100)"));
}

TEST_F(CheckPlan, DoesNotGuessBetweenRailsThatThePlanDoesNotName) {
  for (const char* name : {"a", "b", "s", "t"}) aisle.node(name).description = "Quantum Mellanox Technologies";
  aisle.node("n3 mlx5_0").description = "n1 mlx5_1";
  aisle.node("n4 mlx5_0").description = "n2 mlx5_1";
  EXPECT_THAT(work("n1,1,a,1\nn2,1,a,2\nn1,1,b,1\nn2,1,b,2\n"), AllOf(SizeIs(8), Each(StartsWith("not_seen"))));
  EXPECT_THAT(work("n1,mlx5_0,a,1\nn2,mlx5_0,a,2\nn1,mlx5_1,b,1\nn2,mlx5_1,b,2\n"), IsEmpty());
}

TEST_F(CheckPlan, SaysWhyAPlannedPortCannotBe) {
  EXPECT_THAT(work(on_b + "n1,1,a,9\nn2 mlx5_0,3,a,2\n"),
              ElementsAre(HasSubstr("belongs in n2 mlx5_0 port 3; n2 mlx5_0 has only 1 port"),
                          HasSubstr("belongs in a port 9; a has only 8 ports")));
}

TEST_F(CheckPlan, FindsTwoRailsOfAHostCrossed) {
  aisle.node("n3 mlx5_0").description = "n1 mlx5_1";
  EXPECT_THAT(work("n1,mlx5_1,a,1\nn1,mlx5_0/1,b,1\nn2,1,a,2\nn4,1,b,2\n"),
              ElementsAre("cables_swapped: exchange the plugs in b port 1 (from n1 mlx5_1 port 1) and a port 1 (from "
                          "n1 mlx5_0 port 1)"));
}

TEST_F(CheckPlan, SaysThatItCannotTellNamesakesApart) {
  const CablingPlan plan = *read_cabling_plan("a,port,b,port\nn1,1,Leaf,1", "plan");
  aisle.node("a").description = "leaf";
  EXPECT_EQ(describe_shared_switch_names(plan, aisle.walked()), std::nullopt);
  aisle.node("b").description = "leaf";
  EXPECT_EQ(describe_shared_switch_names(plan, aisle.walked()),
            "2 switches are called 'Leaf', so a cable in the wrong one of them passes");
}

TEST_F(CheckPlan, RefusesAPlanThatCannotBeBuilt) {
  EXPECT_EQ(test::message_of<InputError>([&] { work("n1,1,a,7\n"); }),
            "plan, lines 2 and 6: two cables are planned for a port 7");
  EXPECT_EQ(test::message_of<InputError>([&] { work("n1,1,a,\n"); }), "plan, line 6: the switch a has no port");
}

TEST_F(CheckPlan, FindsWorkExactlyWhenCablesWereShuffled) {
  std::ostringstream list;
  exports::write_cable_list(list, aisle.walked(), topology::infer_tiers(aisle.walked()));
  const CablingPlan plan = *read_cabling_plan(list.str(), "plan");
  test::for_seeds(100, [&](test::Dice& dice) {
    Aisle shuffled;
    std::vector<PortRef> places;
    for (NodeIndex host = 4; host < 8; ++host) places.push_back(shuffled.unplug({host, 1}));
    places.push_back(shuffled.at("b", 5));
    std::size_t astray = 0;
    for (NodeIndex host = 4; host < 8; ++host) {
      std::swap(places.back(), dice.pick(places));
      astray += aisle.fabric.port({host, 1}).peer == places.back() ? 0 : 1;
      shuffled.cable({host, 1}, places.back());
      places.pop_back();
    }
    for (const auto& changes :
         {check_plan(plan, shuffled.walked()).work, diff_fabrics(aisle.walked(), shuffled.walked())}) {
      const auto swaps = std::ranges::count(changes, ChangeKind::cables_swapped, &Change::kind);
      EXPECT_EQ(changes.size() + swaps, astray);
    }
  });
}

}  // namespace
}  // namespace fabric_inspect::diff
