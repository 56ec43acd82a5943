#include <fmt/format.h>
#include <gmock/gmock.h>

#include <utility>

#include "diff/diff.hpp"
#include "support/physical_rig.hpp"

namespace fabric_inspect::test {

namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct ModuleDiff : testing::Test, PhysicalRig {
  std::vector<std::string> changes() {
    std::vector<std::string> lines;
    for (const diff::Change& change : diff::diff_fabrics(before, read(), {}))
      lines.push_back(fmt::format("{}: {}", word(change.kind), change.summary));
    return lines;
  }
  std::string& serial(std::string_view node, PortNumber port = 1) { return layer().module(at(node, port))->serial; }

  Fabric before = read();
};

TEST_F(ModuleDiff, TellsOfAReplacedTwinModuleOnce) {
  const std::string old = std::exchange(serial("leaf1", 3), "NEW");
  EXPECT_THAT(changes(), ElementsAre("module_replaced: leaf1 port 3 (1/2/1): serial NEW, was " + old));
}

TEST_F(ModuleDiff, FollowsAModuleToItsNewPort) {
  const std::string old = std::exchange(serial("gpu2"), serial("gpu7"));
  const std::string moved = std::exchange(serial("gpu7"), "NEW");
  EXPECT_THAT(
      changes(),
      ElementsAre("module_replaced: gpu7 port 1: serial NEW, was " + moved,
                  fmt::format("module_moved: serial {} is in gpu2 port 1, was in gpu7 port 1; it took the place of {}",
                              moved, old)));
}

TEST_F(ModuleDiff, SaysNothingOfWhatOneSideHasNotRead) {
  chassis("leaf1").announces_registers = false;
  EXPECT_THAT(changes(), IsEmpty());
  before = seen;
  chassis("leaf1").announces_registers = true;
  EXPECT_THAT(changes(), IsEmpty());
}

}  // namespace

}  // namespace fabric_inspect::test
