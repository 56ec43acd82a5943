#include "rtt/channel.hpp"

#include <gmock/gmock.h>

#include "rtt/session_messages.hpp"
#include "rtt/socket.hpp"
#include "support/property.hpp"
#include "support/thrown.hpp"
#include "support/verbs_ports.hpp"

namespace fabric_inspect::rtt {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

struct ControlMessages : ::testing::Test {
  template <class Body>
  std::string refusal_of(std::string_view line) {
    sender.send_line(line);
    return test::message_of<Failure>([&] { receiver.expect<Body>(); });
  }

  std::pair<Descriptor, Descriptor> sockets = connected_pair();
  Channel sender{std::move(sockets.first), "node02", 20ms};
  Channel receiver{std::move(sockets.second), "node01", 20ms};
};

TEST_F(ControlMessages, AreLinesOfJson) {
  EXPECT_EQ(to_line(Start{verbs::Operation::write, 8}), R"({"type":"start","body":{"echo":"write","bytes":8}})"
                                                        "\n");
}

TEST_F(ControlMessages, KeepAllSixtyFourBitsOfGidsAndAddresses) {
  const Offer offer{"node01", {test::infiniband_port("mlx5_0", 0xbfff), test::roce_port("mlx5_1", 0xc0000201)}};
  sender.send(offer);
  sender.send(Connected{{.address = 0xffff'ffff'ffff'f001, .key = 0xffff'ffff}});
  const auto received = receiver.expect<Offer>();
  EXPECT_EQ(received.ports.at(0).gids, offer.ports[0].gids);
  EXPECT_EQ(to_line(received), to_line(offer));
  EXPECT_EQ(receiver.expect<Connected>().contact.address, 0xffff'ffff'ffff'f001);
}

TEST_F(ControlMessages, MayArriveInPieces) {
  const std::string line = to_line(Start{.bytes = 64});
  sender.send_line(line.substr(0, 10));
  EXPECT_FALSE(receiver.try_receive());
  sender.send_line(line.substr(10) + to_line(Stop{}));
  EXPECT_EQ(receiver.expect<Start>().bytes, 64U);
  EXPECT_TRUE(receiver.has_news());
}

TEST_F(ControlMessages, OfAnotherProtocolAreRefusedAtTheFirstByte) {
  EXPECT_THAT(refusal_of<Start>("SSH-2.0"), HasSubstr("node01 does not speak ibrtt's protocol"));
}

TEST_F(ControlMessages, HaveALongestLength) {
  receiver.limit_messages(100);
  EXPECT_THAT(refusal_of<Start>(std::string(200, '{')), HasSubstr("more than 100 bytes"));
}

TEST_F(ControlMessages, OutOfTurnOrOutOfRangeAreRefused) {
  EXPECT_EQ(refusal_of<Start>(to_line(Stop{})), "node01 sent 'stop' in place of 'start'");
  for (const std::string bytes : {"-1", "4294967296", "1.5", "\"8\"", "null"}) {
    EXPECT_THAT(refusal_of<Start>(R"({"type":"start","body":{"bytes":)" + bytes + "}}\n"), HasSubstr("bytes")) << bytes;
  }
}

TEST_F(ControlMessages, CarryAPeersFailureAsHarmlessText) {
  const std::string failure = refusal_of<Start>(to_line(GiveUp{{Trouble::locked_memory, "64 KiB\x1b[2J"}}));
  EXPECT_EQ(failure, "node01 reports: 64 KiB\\x1b[2J");
}

TEST_F(ControlMessages, ThatNeverComeEndTheWait) {
  EXPECT_THAT(refusal_of<Start>("{"), HasSubstr("node01 has said nothing for 20 ms"));
}

TEST_F(ControlMessages, ThatNobodyReadsEndTheWait) {
  EXPECT_THAT(test::message_of<Failure>([&] { sender.send_line(std::string(16 << 20, 'x')); }),
              HasSubstr("node02 has read nothing for 20 ms"));
}

TEST_F(ControlMessages, ThatAreDamagedAreReadOrRefusedAndNothingElse) {
  const std::string whole = to_line(Offer{"node01", {test::roce_port("mlx5_0", 0xc0000201)}});
  test::for_seeds(500, [&](test::Dice& dice) {
    std::string line = whole;
    line.replace(dice.between(0, line.size() - 1), dice.between(0, 3), dice.between(0, 2),
                 static_cast<char>(dice.between(0, 255)));
    try {
      Message(line, "node01").as<Offer>();
    } catch (const Failure& failure) {
      EXPECT_EQ(failure.trouble, Trouble::protocol);
    }
  });
}

}  // namespace
}  // namespace fabric_inspect::rtt
