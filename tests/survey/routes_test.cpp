#include "survey/routes.hpp"

#include <gmock/gmock.h>

#include <set>

#include "base/text.hpp"
#include "sim/clusters.hpp"
#include "support/sim_rig.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::test {
namespace {

TEST(ForwardingTables, TellTheirWholeSizeFromTheFirstBlockOn) {
  SimRig rig(sim::fat_tree(2000));
  Fabric fabric = rig.walk();
  std::size_t blocks = 0;
  std::set<std::string> totals;
  const auto note = [&](std::size_t count, std::string_view text) {
    blocks = count;
    totals.emplace(text);
  };
  survey::survey_routes(rig.scheduler, fabric, survey::whole_fabric(fabric).nodes, survey::TableExtent::whole, note);
  EXPECT_THAT(totals, testing::ElementsAre("of " + with_commas(blocks) + " blocks of forwarding tables read"));
}

}  // namespace
}  // namespace fabric_inspect::test
