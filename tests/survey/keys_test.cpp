#include "mad/keys.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "mad/key_files.hpp"
#include "sim/clusters.hpp"
#include "support/scratch.hpp"
#include "support/sim_rig.hpp"
#include "support/thrown.hpp"
#include "survey/counters.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::survey {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Sixty hosts on three leaves, and the files that a subnet manager would keep for them.
struct ProtectedSubnet : testing::Test {
  static constexpr std::uint64_t kSecret = 0x5EC2'E700'0000'0000;
  static constexpr NodeIndex kHost = 30;

  void protect(std::uint64_t step) {
    for (NodeIndex node = 0; node < truth.nodes.size(); ++node) {
      const std::uint64_t key = kSecret + 4 * step * node;
      rig.subnet.behaviour(node) = {.m_key = key, .performance_key = key + 1, .vendor_key = key + 2};
    }
  }

  void write_table(const std::string& name, std::uint64_t sim::Behaviour::*key) {
    std::string text;
    for (NodeIndex node = 0; node < truth.nodes.size(); ++node) {
      text += fmt::format("{} {:#018x}\n\n", to_string(truth.nodes[node].id.guid), rig.subnet.behaviour(node).*key);
    }
    folder.write(name, text);
  }

  void write_neighbours(std::optional<NodeIndex> left_out = {}) {
    std::string text;
    for (const auto [a, b] : truth.links()) {
      if (a.node == left_out) continue;
      const auto end = [&](PortRef ref) { return fmt::format("{}:{}", to_string(truth.node(ref).id.guid), ref.port); };
      text += fmt::format("{0} {1}\n\n{1} {0}\n\n", end(a), end(b));
    }
    folder.write("neighbors", text);
  }

  Fabric walk_with(const std::string& path) {
    rig.scheduler.use_keys(mad::KeyFiles(path).current());
    return rig.walk();
  }

  Fabric survey() {
    Fabric fabric = walk_with(folder.path());
    CounterReader reader(rig.scheduler);
    survey_counters(reader, fabric, whole_fabric(fabric).ports);
    survey_readings(rig.scheduler, fabric, {ReadingKind::firmware}, {std::vector<NodeIndex>{kHost}});
    return fabric;
  }

  test::SimRig rig{sim::fat_tree(60)};
  const Fabric& truth = rig.subnet.truth();
  test::Scratch folder;
};

TEST_F(ProtectedSubnet, IsWalkedWithItsOneKey) {
  protect(0);
  EXPECT_EQ(test::inventory_of(walk_with(folder.write("key", "0x5ec2e70000000000\n"))), test::inventory_of(truth));
  EXPECT_EQ(rig.subnet.violations, 0U);
}

TEST_F(ProtectedSubnet, IsSurveyedWithAKeyForEachPortAndClassAndNoWrongOne) {
  protect(1);
  write_table("guid2mkey", &sim::Behaviour::m_key);
  write_table("guid2pmkey", &sim::Behaviour::performance_key);
  write_table("guid2vskey", &sim::Behaviour::vendor_key);
  write_neighbours();
  const Fabric fabric = survey();
  EXPECT_TRUE(fabric.is_complete());
  EXPECT_EQ(fabric.nodes.size(), truth.nodes.size());
  EXPECT_EQ(rig.subnet.violations, 0U);
  EXPECT_THAT(test::snapshot_of(fabric), Not(HasSubstr("5ec2e7")));
}

TEST_F(ProtectedSubnet, NamesTheKeyOfAClassThatItIgnores) {
  protect(0);
  write_table("guid2mkey", &sim::Behaviour::m_key);
  const Fabric fabric = survey();
  EXPECT_EQ(fabric.port({kHost, 1}).counters.missing(), Cause::class_ignored);
  EXPECT_THAT(fabric.nodes[kHost].firmware.why_missing().detail, HasSubstr("--keys"));
}

TEST_F(ProtectedSubnet, GivesAPortThatTheFilesLackTheKeyThatMostHave) {
  protect(0);
  rig.subnet.behaviour(kHost + 1).m_key = 7;
  write_table("guid2mkey", &sim::Behaviour::m_key);
  write_neighbours(kHost);
  EXPECT_TRUE(walk_with(folder.path()).is_complete());
}

TEST_F(ProtectedSubnet, TriesNoOtherKeyWhereItKnowsNoneOrAWrongOne) {
  protect(1);
  write_table("guid2mkey", &sim::Behaviour::m_key);
  write_neighbours(kHost);
  rig.subnet.behaviour(kHost + 1).m_key = rig.subnet.behaviour(0).m_key;
  const Fabric fabric = walk_with(folder.path());
  ASSERT_EQ(fabric.gaps.size(), 2U);
  EXPECT_THAT(fabric.gaps[0].detail, HasSubstr("neighbors and guid2mkey do not say which"));
  EXPECT_THAT(fabric.gaps[1].detail, HasSubstr("its M_Key is not the one from --keys"));
  EXPECT_EQ(rig.subnet.violations, 2 * 3U);  // one request each, with its retries
}

TEST_F(ProtectedSubnet, FindsTheKeysBehindASwitchThatTheListOfCablesLacks) {
  protect(1);
  rig.subnet.behaviour(truth.port({0, 1}).peer->node).checks_m_key = false;
  write_table("guid2mkey", &sim::Behaviour::m_key);
  write_neighbours(0);
  EXPECT_TRUE(walk_with(folder.path()).is_complete());
  EXPECT_EQ(rig.subnet.violations, 0U);
}

TEST_F(ProtectedSubnet, SaysThatAKeyIsMissingOrWrong) {
  protect(0);
  EXPECT_THAT(test::message_of<AccessError>([&] { rig.walk(); }), HasSubstr("give the key with --keys"));
  rig.subnet.behaviour(0).checks_m_key = false;
  EXPECT_THAT(rig.walk().gaps.at(0).detail, HasSubstr("most likely an M_Key protects it (--keys)"));
  rig.subnet.behaviour(0).checks_m_key = true;
  EXPECT_THAT(test::message_of<AccessError>([&] { walk_with(folder.write("key", "0xbad")); }),
              AllOf(HasSubstr("not the one from --keys"), Not(HasSubstr("bad"))));
}

TEST_F(ProtectedSubnet, IsNotSuspectedBehindOneHungHost) {
  rig.subnet.behaviour(kHost).is_silent = true;
  EXPECT_THAT(rig.walk().gaps.at(0).detail, Not(HasSubstr("most likely")));
}

struct KeyFile : testing::Test {
  static std::optional<mad::Key> key_in(mad::KeyFiles& files) { return files.current()->management.usual; }
  static std::string refusal(const std::string& path) {
    return test::message_of<InputError>([&] { mad::KeyFiles{path}; });
  }
  test::Scratch folder;
};

TEST_F(KeyFile, IsReadAsPeopleWriteIt) {
  for (const char* text :
       {"0xab", "0X00000000000000AB\r\n", "\xEF\xBB\xBF\n  171 # ours\n", "Our M_Key\n0xab\n", "m_key=0xab",
        "M_KEY = \"0xab\"", "guid 0x0\n# m_key 0x1\nm_key 0x00ab\nm_key_lease_period 60\nsm_key 0x1\n"}) {
    mad::KeyFiles files(folder.write("key", text));
    EXPECT_EQ(key_in(files), mad::Key{0xAB}) << text;
  }
}

TEST_F(KeyFile, IsRefusedWithoutBeingQuoted) {
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"", "holds no M_Key"},
                                                        {"0x5ec2e7zz", "holds no M_Key"},
                                                        {"0x5ec2e70000000000f", "holds no M_Key"},
                                                        {"5ec2e70000000000", "line 1: this is not an M_Key"},
                                                        {"\nm_key 0123", "line 2: this is not an M_Key"},
                                                        {"m_key 0x5ec2e7\nm_key_per_port TRUE", "only a seed"},
                                                        {"0x5ec2e7\n0x5ec2e8", "never tried in turn"},
                                                        {"0x0002c90300001001 0x5ec2e7", "give --keys the folder"}}) {
    EXPECT_THAT(refusal(folder.write("key", text)), AllOf(HasSubstr(cause), Not(HasSubstr("5ec2e7"))));
  }
  EXPECT_THAT(refusal("0x5ec2e7"), AllOf(HasSubstr("takes a path"), Not(HasSubstr("5ec2e7"))));
  EXPECT_THAT(refusal(folder.path()), HasSubstr("has no guid2mkey"));
  folder.write("guid2mkey", "0x1 0x2\n\n0x3 0x5ec2e7 x\n");
  EXPECT_THAT(refusal(folder.path()), AllOf(HasSubstr("guid2mkey, line 3"), Not(HasSubstr("5ec2e7"))));
}

TEST_F(KeyFile, IsReadAgainWhenItChangesAndOutlastsABadCopy) {
  auto write = [&, age = std::chrono::hours(9)](std::string_view text) mutable {
    std::filesystem::last_write_time(folder.write("guid2mkey", text),
                                     std::filesystem::file_time_type::clock::now() - --age);
  };
  write("0x1 0xa");
  mad::KeyFiles files(folder.path());
  const auto first = files.current();
  EXPECT_EQ(files.current(), first);
  write("0x1");
  EXPECT_EQ(key_in(files), mad::Key{0xA});
  EXPECT_THAT(files.take_problem().value_or(""), HasSubstr("guid2mkey, line 1"));
  EXPECT_EQ(key_in(files), mad::Key{0xA});
  EXPECT_EQ(files.take_problem(), std::nullopt);
  write("0x1 0xb");
  EXPECT_EQ(key_in(files), mad::Key{0xB});

  std::filesystem::last_write_time(folder.write("guid2pmkey", "0x1 0x2"), {});
  write("");
  EXPECT_EQ(key_in(files), mad::Key{0xB});
  EXPECT_THAT(files.take_problem().value_or(""), HasSubstr("has lost the keys"));
  folder.write("guid2mkey", "0x1 0xc");  // the start of 0xcafe
  EXPECT_EQ(key_in(files), mad::Key{0xB});
}

}  // namespace
}  // namespace fabric_inspect::survey
