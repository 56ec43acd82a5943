#include "rtt/pairing.hpp"

#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <set>

#include "rtt/members.hpp"
#include "support/property.hpp"

namespace fabric_inspect::rtt {
namespace {

using test::member_with;
using ::testing::ElementsAre;

std::vector<unsigned> first_ranks(unsigned count) {
  std::vector<unsigned> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

/// Each rail as its adapters by rank, with - for none.
std::vector<std::string> rails_as_text(const std::vector<Member>& members) {
  std::vector<std::string> texts;
  for (const Rail& rail : find_rails(members)) {
    std::string& text = texts.emplace_back();
    for (const auto& port : rail.ports) text += port ? port->device : "-";
  }
  return texts;
}

}  // namespace

TEST(Tournament, OfASmallJobHasEveryPairOnceInTheFewestRounds) {
  for (unsigned size = 2; size <= kSmallJob; ++size) {
    const auto rounds = tournament(first_ranks(size), std::nullopt);
    std::set<std::pair<unsigned, unsigned>> met;
    for (const auto& round : rounds) {
      std::set<unsigned> busy;
      for (const auto& [a, b] : round) {
        EXPECT_TRUE(busy.insert(a).second && busy.insert(b).second);
        EXPECT_TRUE(met.insert(std::minmax(a, b)).second);
      }
    }
    EXPECT_EQ(met.size(), size * (size - 1) / 2);
    EXPECT_EQ(rounds.size(), size - 1 + size % 2);
  }
  EXPECT_TRUE(tournament({7}, std::nullopt).empty());
}

TEST(Tournament, OfALargeJobGivesEachHostAFewPartnersMostlyBeyondItsLeaf) {
  const auto rounds = tournament(first_ranks(1001), std::nullopt);
  std::map<unsigned, std::set<unsigned>> partners;
  unsigned within_a_leaf = 0;
  for (const auto& round : rounds) {
    for (const auto& [a, b] : round) {
      partners[a].insert(b);
      partners[b].insert(a);
      within_a_leaf += a / 20 == b / 20 ? 1 : 0;
    }
  }
  EXPECT_EQ(rounds.size(), 8U);
  for (unsigned rank = 0; rank < 1001; ++rank) EXPECT_GE(partners[rank].size(), 7U);
  EXPECT_LT(within_a_leaf, 200U);  // of 4,000
  EXPECT_EQ(tournament(first_ranks(1001), 3).size(), 3U);
}

TEST(Rails, GoByNameSoThatALostAdapterShiftsNoOther) {
  EXPECT_THAT(rails_as_text({member_with({"b", "c"}), member_with({"a", "b", "c"})}), ElementsAre("-a", "bb", "cc"));
}

TEST(Rails, TakeInAHostThatNamesItsAdaptersDifferently) {
  EXPECT_THAT(rails_as_text({member_with({"a", "b"}), member_with({"x", "y"}), member_with({"a", "b"})}),
              ElementsAre("axa", "byb"));
}

TEST(Rails, LetNoOtherPortCoverForOneThatIsDown) {
  std::vector members{member_with({"a"}), member_with({"a"}), member_with({"a", "storage"})};
  members[2].ports[0].is_active = false;
  EXPECT_THAT(rails_as_text(members), ElementsAre("aa-", "--storage"));
}

TEST(Rails, NeverMixLinkLayersOrHoldAnInactivePort) {
  std::vector members(4, member_with({"a"}));
  members[1].ports[0].link_layer = host::LinkLayer::ethernet;
  members[2].ports[0].is_active = false;
  EXPECT_THAT(rails_as_text(members), ElementsAre("a--a", "-a--"));
}

TEST(Schedule, PairsAllAdaptersThatShouldMeetOnceAndNoRankTwiceInAStep) {
  test::for_seeds(100, [](test::Dice& dice) {
    std::vector members(dice.between(2, 9), member_with({"a", "b", "c"}));
    for (Member& member : members) {
      member.ports[2].link_layer = host::LinkLayer::ethernet;
      for (MemberPort& port : member.ports) port.is_active = dice.chance(85);
    }
    const std::vector<Rail> rails = find_rails(members);
    const bool cross_rail = dice.chance(50);
    std::vector<End> ends;
    for (unsigned rank = 0; rank < members.size(); ++rank) {
      for (unsigned rail = 0; rail < rails.size(); ++rail) {
        if (rails[rail].ports[rank]) ends.push_back({rank, rail});
      }
    }
    std::multiset<Pair> wanted;
    for (const End a : ends) {
      for (const End b : ends) {
        const bool can_meet = cross_rail ? rails[a.rail].link_layer == rails[b.rail].link_layer : a.rail == b.rail;
        if (a.rank < b.rank && can_meet) wanted.insert({a, b});
      }
    }
    std::multiset<Pair> scheduled;
    for (const Step& step : schedule(rails, cross_rail, std::nullopt)) {
      std::set<unsigned> busy;
      for (const auto& [a, b] : step) {
        EXPECT_TRUE(busy.insert(a.rank).second && busy.insert(b.rank).second);
        scheduled.insert({std::min(a, b), std::max(a, b)});
      }
    }
    EXPECT_EQ(scheduled, wanted);
  });
}

TEST(Schedule, RepeatsDisjointPairsSideBySide) {
  const Pair a{{0, 0}, {1, 0}};
  const Pair b{{2, 1}, {1, 1}};
  const Pair c{{2, 0}, {3, 0}};
  const Pair d{{3, 1}, {0, 1}};
  EXPECT_THAT(schedule({a, b, c, d}), ElementsAre(ElementsAre(a, c), ElementsAre(b, d)));
  EXPECT_THAT(schedule({a, c}, 64), ElementsAre(ElementsAre(a), ElementsAre(c)));
}

}  // namespace fabric_inspect::rtt
