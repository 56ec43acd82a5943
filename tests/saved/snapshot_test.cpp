#include "saved/snapshot.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "saved/limits.hpp"
#include "sim/clusters.hpp"
#include "support/property.hpp"
#include "support/sim_rig.hpp"
#include "support/thrown.hpp"
#include "survey/counters.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::saved {
namespace {

Fabric parse_snapshot(const std::string& text) { return read_snapshot(json::Document(text, "f.json")); }

Fabric stream_snapshot(std::string_view text, std::size_t limit = kLargestSavedText) {
  InputFile file({.name = "f.json"}, [&](std::span<char> into) {
    const std::size_t size = text.copy(into.data(), into.size());
    text.remove_prefix(size);
    return size;
  });
  SnapshotNodes nodes;
  const json::Document document(file, limit, {nodes.stream({"nodes"})});
  return read_snapshot(document, std::move(nodes));
}

std::string refusal_of_stream(std::string_view text, std::size_t limit = kLargestSavedText) {
  return test::message_of<InputError>([&] { stream_snapshot(text, limit); });
}

/// Of several blocks and parts. Its names hold all at which a text without lines could be cut wrongly.
const std::string& long_snapshot() {
  static const std::string text = [] {
    Fabric fabric = sim::fat_tree(600);
    for (Node& node : fabric.nodes) node.description = *node.description + R"( \", "\\, )" + std::string(500, ' ');
    return test::snapshot_of(fabric);
  }();
  return text;
}

std::string with_last_replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.rfind(from), from.size(), to);
}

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
  fabric.nodes[1].mapped_name.edit() = "renamed";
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

TEST(StreamedSnapshot, ComesBackWhateverItsLinesAndItsOrder) {
  const std::string& text = long_snapshot();
  ASSERT_GT(text.size(), 2 * kMebibyte);
  EXPECT_TRUE(test::snapshot_of(stream_snapshot(text)) == text);

  std::string one_line = text;
  std::erase(one_line, '\n');
  EXPECT_TRUE(test::snapshot_of(stream_snapshot(one_line)) == text);

  const std::size_t nodes = text.find(R"("nodes":[)"), last = text.rfind("\n {"), end = text.rfind("]}");
  const std::string last_first =
      fmt::format(R"({{"more":{{"nodes":[1]}},"nodes":[{},{}],{},"nodes":[2]}})", text.substr(last, end - last),
                  text.substr(nodes + 9, last - nodes - 10), text.substr(1, nodes - 2));
  EXPECT_TRUE(test::snapshot_of(stream_snapshot(last_first)) == text);
}

TEST(StreamedSnapshot, NamesPlacesAndLinesFarIntoTheText) {
  const std::string& text = long_snapshot();
  const std::size_t last_node = sim::fat_tree(600).nodes.size() - 1;
  EXPECT_EQ(refusal_of_stream(with_last_replaced(text, R"("kind":"switch")", R"("kind":1)")),
            fmt::format("f.json: nodes[{}].kind must be a string", last_node));
  EXPECT_THAT(refusal_of_stream(with_last_replaced(text, R"("peer":{"guid":"0x0)", R"("peer":{"guid":"0xf)")),
              testing::ContainsRegex(fmt::format(R"(nodes.{}..ports.[0-9]+..peer names a node that)", last_node)));
  EXPECT_THAT(refusal_of_stream(with_last_replaced(text, R"("lmc":)", R"("lmc";)")),
              testing::StartsWith(fmt::format("f.json, line {}: not valid JSON", std::ranges::count(text, '\n'))));
  EXPECT_THAT(refusal_of_stream(text.substr(0, text.size() - 100)), testing::HasSubstr("ends in the middle"));
}

TEST(StreamedSnapshot, TellsOfTheTextAndItsVersionBeforeAnyNode) {
  using testing::HasSubstr;
  const std::string padding(kMebibyte, ' '), start = R"({"nodes":[{"guid":1},)" + padding + "{}]";
  EXPECT_THAT(refusal_of_stream(start + R"(,"schema":"fabric-inspect/snapshot/1","source":"live"})"),
              HasSubstr("nodes[0].guid must be a string"));
  EXPECT_THAT(refusal_of_stream(start + R"(,"schema":"fabric-inspect/snapshot/2"})"), HasSubstr("upgrade"));
  EXPECT_THAT(refusal_of_stream(start + "}"), HasSubstr("it has no schema"));
  EXPECT_THAT(refusal_of_stream(start + ";"), HasSubstr("not valid JSON"));
  EXPECT_THAT(refusal_of_stream("{;" + padding + padding, 2 * kMebibyte), HasSubstr("larger than the limit of 2 MiB"));
  EXPECT_THAT(refusal_of_stream(R"({"nodes":)" + std::string(32, '[')), HasSubstr("deeper than the limit of 32"));
}

TEST(StreamedSnapshot, MayBeJustAsLongAsTheLimit) {
  const std::string& text = long_snapshot();
  EXPECT_EQ(refusal_of_stream(text, text.size()), "");
  EXPECT_THAT(refusal_of_stream(text, text.size() - 1), testing::HasSubstr("larger than the limit"));
}

TEST(StreamedSnapshot, CountsManyTablesBeforeItReadsThem) {
  const auto with_tables = [](std::size_t count) {
    std::string text = R"({"schema":"fabric-inspect/snapshot/1","source":"live","gaps":[],"nodes":[)";
    for (std::size_t i = 1; i <= count; ++i) {
      text += fmt::format(R"({{"guid":"{:x}","kind":"switch","ports":[],"routes":{{"top":{},"blocks":{{}}}}}}{})", i, i,
                          i < count ? "," : "]}");
    }
    return text;
  };
  const Fabric fabric = stream_snapshot(with_tables(12'000));
  ASSERT_EQ(fabric.nodes.size(), 12'000U);
  EXPECT_EQ(fabric.nodes.back().routes->top(), 12'000);
  EXPECT_EQ(refusal_of_stream(with_tables(kMostSavedTables + 1)),
            "f.json: nodes is past the limit of 49,151 forwarding tables");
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
      EXPECT_EQ(test::snapshot_of(stream_snapshot(once)), once);
    } catch (const InputError&) {
      ++refused;
    }
  });
  EXPECT_GT(refused, 20U);
}

}  // namespace
}  // namespace fabric_inspect::saved
