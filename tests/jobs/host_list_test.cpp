#include "jobs/host_list.hpp"

#include <gmock/gmock.h>

#include <set>

#include "base/error.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::jobs {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string host_list_refusal(const std::string& list) {
  return test::message_of<InputError>([&] { read_host_list(list); });
}

TEST(ExpandHostList, PadsToTheLengthOfTheFirstNumber) {
  EXPECT_THAT(expand_host_list("n[08-10,7]"), ElementsAre("n08", "n09", "n10", "n7"));
  EXPECT_THAT(expand_host_list("n[9-011]"), ElementsAre("n9", "n10", "n11"));
  EXPECT_THAT(expand_host_list("n[001-2]"), ElementsAre("n001", "n002"));
}

TEST(ExpandHostList, MultipliesSeveralBrackets) {
  EXPECT_THAT(expand_host_list("r[1-2]n[01-02]"), ElementsAre("r1n01", "r1n02", "r2n01", "r2n02"));
  EXPECT_THAT(expand_host_list("n[1-2].a.org"), ElementsAre("n1.a.org", "n2.a.org"));
}

TEST(ExpandHostList, SplitsAtCommasAndBlanksAndKeepsRepeats) {
  EXPECT_THAT(expand_host_list("b,,a n[1, 3]\nb"), ElementsAre("b", "a", "n1", "n3", "b"));
}

TEST(ExpandHostList, NamesWhatIsWrongWithARange) {
  EXPECT_THAT(host_list_refusal("n[3-1]"), HasSubstr("'n[3-1]' has a range that runs backwards"));
  for (const char* list : {"n[1-", "n1]", "n]1["})
    EXPECT_THAT(host_list_refusal(list), HasSubstr("without its partner"));
  for (const char* list : {"n[]", "n[a-c]", "n[1,,2]", "n[1-2-3]", "n[[1]]", "n[99999999999999999999]"}) {
    EXPECT_THAT(host_list_refusal(list), HasSubstr("other than numbers and ranges")) << list;
  }
  EXPECT_THAT(host_list_refusal(" , "), HasSubstr("the host list is empty"));
  EXPECT_THAT(host_list_refusal(std::string(256, 'n')), HasSubstr("longer than a host name can be"));
}

TEST(ExpandHostList, RefusesAHugeRangeWithoutExpandingIt) {
  for (const char* list : {"n[0-999999999999999999]", "a[1-65536]b[1-65536]c[1-65536]d[1-65536]", "n[0-250000]"}) {
    EXPECT_THAT(host_list_refusal(list), HasSubstr("past the limit of 250,000 hosts"));
  }
}

TEST(CompressHostList, WritesWhatSlurmWrites) {
  EXPECT_EQ(compress_host_list({"n3", "n1", "n2", "n08", "n09", "n10", "n11", "n010", "n9", "n1"}),
            "n[1-3,9,08-11,010]");
  EXPECT_EQ(compress_host_list({"n9", "n10", "n099", "n100"}), "n[9-10,099-100]");
  EXPECT_EQ(compress_host_list({"a1", "a", "r10n1", "r2n1", "r2n2"}), "a,a1,r2n[1-2],r10n1");
  EXPECT_EQ(compress_host_list({}), "");
}

TEST(CompressHostList, PutsNothingAfterABracketBecauseOlderSlurmRefusesThat) {
  EXPECT_EQ(compress_host_list({"n1-ib", "n2-ib"}), "n1-ib,n2-ib");
}

TEST(CompressHostList, ExpandsToTheSameNames) {
  test::for_seeds(200, [](test::Dice& dice) {
    const std::vector<std::string> stems{"n", "n0", "n00", "r1n", "gpu-", ""};
    std::set<std::string> names;
    for (unsigned i = dice.between(1, 80); i > 0; --i) {
      names.insert(dice.pick(stems) + std::to_string(dice.between(0, 110)) + (dice.chance(5) ? "x" : ""));
    }
    EXPECT_THAT(expand_host_list(compress_host_list({names.begin(), names.end()})),
                ::testing::UnorderedElementsAreArray(names));
  });
}

TEST(HostFile, ReadsEverySchedulersForm) {
  for (const char* text : {
           "n1\nn1\nn2\nn1\n",                                                    // PBS_NODEFILE
           "n1 np=8 ib bigmem\nn2 np=8\n",                                        // TORQUE's list of nodes
           "# mine\r\nn1 slots=8 max_slots=8\r\n\r\nme@n2 slots = 4 # slow",      // Open MPI
           "n1:4\nn2:4 ifhn=n2-ib\n",                                             // MPICH
           "n1:4,n2:4",                                                           // mpirun --host
           "n1 4 all.q@n1 UNDEFINED\nn2 4 all.q@n2 0,0:0,1\n",                    // PE_HOSTFILE
           "n1 4 all.q <NULL>\nn2 4 all.q@n2\n",                                  //
           "n1 4 n2 4",                                                           // LSB_MCPU_HOSTS
           "n1 n1 n2 n2",                                                         // LSB_HOSTS
           "n1 0,1,2 0 1\nn2 0-3\n",                                              // LSB_AFFINITY_HOSTFILE
           "4*n1:2*n2",                                                           // bjobs
           "n1/0+n1/1+n2/0-3,8\n",                                                // exec_host
           "n1/0*8+n2/0*8",                                                       //
           "(n1:ncpus=8:mem=1gb)+(n2:ncpus=8)",                                   // exec_vnode
           "Job Id: 7.pbs\n    exec_host = n1/0+n\n\t2/0\n    Hold_Types = n\n",  // qstat -f
           "n[1-2]\r",
           "n1 slots=8 n2 slots = 8",
           "n1 slots=8 n2",
           "n1 np=8 bigmem n2 np=8 gpus=2 ib",
           "n1:4 ifhn=n1-ib n2:4 ifhn=n2-ib",
           "\"n1\";\n\"n2\";\n",
       }) {
    EXPECT_THAT(parse_host_file(text, "hosts"), ElementsAre("n1", "n2")) << text;
  }
}

TEST(HostFile, NamesTheLineThatHoldsNoHost) {
  EXPECT_EQ(test::message_of<InputError>([] { parse_host_file("n1\n\n<html>\n", "hosts"); }),
            "hosts, line 3: '<html>' is not a host name; give a scheduler's host file, as plain text in UTF-8");
}

TEST(HostFile, CountsTheRangesOfAllLinesAgainstTheLimit) {
  EXPECT_THAT(test::message_of<InputError>([] { parse_host_file("n[1-130000]\nn[2-130000]\n", "hosts"); }),
              HasSubstr("line 2: the list is past the limit"));
}

TEST(ReadHostList, GivesEachHostOnceFromAListOrAFile) {
  const test::Scratch scratch;
  EXPECT_THAT(read_host_list("n[2,1-2]"), ElementsAre("n2", "n1"));
  EXPECT_THAT(read_host_list("@" + scratch.write("hosts", "\xEF\xBB\xBFn1\n")), ElementsAre("n1"));
  EXPECT_THAT(host_list_refusal("@" + scratch.write("empty", "# none\n")), HasSubstr("names no host"));
}

TEST(SameHost, MatchesAShortNameWithALongOneButNotTwoDomains) {
  EXPECT_TRUE(same_host("n1", "N1.a.org"));
  EXPECT_TRUE(same_host("n1.a.org", "n1.a"));
  EXPECT_FALSE(same_host("n1.a.org", "n1.b.org"));
  EXPECT_FALSE(same_host("n1", "n10"));
  EXPECT_FALSE(same_host("10", "10.0.0.1"));
  EXPECT_EQ(short_host_name("n1.a.org"), "n1");
  EXPECT_EQ(short_host_name("10.0.0.1"), "10.0.0.1");
}

TEST(HostIndex, FindsByTheSameRule) {
  const HostIndex index({"n1", "n1.a.org", "n1.b.org", "n10", "10.0.0.1"});
  EXPECT_THAT(index.find("N1"), ElementsAre(0, 1, 2));
  EXPECT_THAT(index.find("n1.a.org"), ElementsAre(0, 1));
  EXPECT_THAT(index.find("n1.b"), ElementsAre(0, 2));
  EXPECT_THAT(index.find("10"), IsEmpty());
}

}  // namespace
}  // namespace fabric_inspect::jobs
