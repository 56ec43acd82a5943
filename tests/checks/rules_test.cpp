#include "base/error.hpp"
#include "checks/check_rig.hpp"

namespace fabric_inspect::test {
namespace {

class Ignoring : public CheckRig {
 protected:
  Ignoring() { set_link_rate(at("a1", 3), {Width::x1, Speed::hdr}); }

  bool accepts(std::string_view text) {
    question.rules.ignore = checks::IgnoreList(text, "ignore");
    return checks::diagnose(rig.subnet.truth(), nullptr, question).accepted == 1;
  }
};

TEST_F(Ignoring, EitherEndStandsForTheCableHoweverItIsWritten) {
  for (const char* line :
       {"link-degraded", "link-degraded *", "link-degraded a1", "link-degraded a1 port 3", "link-degraded gpu03",
        "link-degraded gpu[01-04]", "link-degraded gpu02, gpu03", "link-degraded gpu03 mlx5_1 port 1",
        "link-degraded \"gpu03 mlx5_1\"", "link-degraded 0x0002c90300000500 port 3", "link-degraded 0x2C90300000500",
        "# known\r\n\r\n  Link_Degraded:\tA1  Port 3  # until May\r\n", "link-errors,link-degraded a1",
        "link-errors, link-degraded a1", "link-degraded a1 port 3 <-> gpu03 mlx5_1 port 1"}) {
    EXPECT_TRUE(accepts(line)) << line;
  }
}

TEST_F(Ignoring, AnotherCheckPlaceOrPortIsNotAccepted) {
  for (const char* line : {"", "link-errors a1", "link-degraded a2", "link-degraded a1 port 4",
                           "link-degraded gpu03 mlx5_0", "# link-degraded"}) {
    EXPECT_FALSE(accepts(line)) << line;
  }
}

TEST_F(Ignoring, AnAcceptedFaultDoesNotHideAnotherAtItsCable) {
  question.rules.ignore = checks::IgnoreList("link-degraded a1 port 3", "ignore");
  set_rising(at("a1", 3), Counter::symbol_errors, 900);
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("error link-errors")));
}

TEST(IgnoreFile, NamesTheLineThatItCannotRead) {
  const auto message = [](std::string_view text) { return [text] { return checks::IgnoreList(text, "site"); }; };
  EXPECT_THAT(message("\nlink-slow a1"),
              testing::ThrowsMessage<InputError>(HasSubstr("site line 2: there is no check 'link-slow'")));
  EXPECT_THAT(message("link-down a1 port x"), testing::ThrowsMessage<InputError>(HasSubstr("line 1: a port is")));
}

TEST_F(CheckRig, ChecksThatAreLeftOutAreListedAndAskNothing) {
  set_link_rate(at("a1", 3), {Width::x1, Speed::hdr});
  question.rules.only = {checks::Check::duplicate_lid};
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(diagnosis.skipped.size(), checks::fabric_checks().size() - 2)
      << "plan-mismatch is not listed without a plan";
  EXPECT_EQ(rig.transport.gmps.sent, 0U);
}

TEST(ListOfNames, LeavesGuidsWhole) {
  EXPECT_EQ(checks::list_names({"n2", "0x0002c90300000500", "n1", "0x0002c90300000501", "n1"}),
            "n[1-2], 0x0002c90300000500, 0x0002c90300000501");
}

}  // namespace
}  // namespace fabric_inspect::test
