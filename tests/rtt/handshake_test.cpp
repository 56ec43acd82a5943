#include "rtt/handshake.hpp"

#include <gmock/gmock.h>

#include <future>

#include "base/listener.hpp"
#include "rtt/socket.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::rtt {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Handshake : ::testing::Test {
  void open_lobby(Duration timeout = 60s, std::size_t seats = 8) {
    Descriptor listener = listen_at({"127.0.0.1", 0}).socket;
    port = near_address(listener)->port;
    lobby.emplace(std::move(listener), Credentials{Service::serve, "open sesame"}, timeout, seats,
                  [this](const std::string& line) { log.push_back(line); });
  }

  Channel state_of() const { return {connect_to("127.0.0.1", port, 60s, now(), ""), "node02", 60s}; }

  /// What the caller fails with; empty where it passes.
  std::string refusal_of(const Credentials& credentials) {
    auto caller = std::async(std::launch::async, [&] {
      Channel channel = state_of();
      return test::message_of<Failure>([&] { introduce_oneself(channel, credentials); });
    });
    while (caller.wait_for(0s) != std::future_status::ready) admitted += lobby->admit(now() + 5ms) ? 1 : 0;
    return caller.get();
  }

  void wait_for_a_refusal() {
    while (log.empty()) admitted += lobby->admit(now() + 5ms) ? 1 : 0;
  }

  std::uint16_t port = 0;
  std::vector<std::string> log;
  std::optional<Lobby> lobby;
  unsigned admitted = 0;
};

constexpr std::string_view kHelloOfVersion7 = R"({"type":"hello","body":{"version":7}})"
                                              "\n";

TEST_F(Handshake, AdmitsOnlyWhoHasTheSecret) {
  open_lobby();
  EXPECT_THAT(refusal_of({Service::serve, "guess"}), HasSubstr("the secrets differ"));
  EXPECT_THAT(refusal_of({Service::serve}), HasSubstr("node02 has a secret, and this end none"));
  EXPECT_THAT(refusal_of({Service::matrix, "open sesame"}), HasSubstr("there for 'ibrtt serve', not 'ibrtt matrix'"));
  EXPECT_EQ(admitted, 0U);
  EXPECT_EQ(refusal_of({Service::serve, "open sesame"}), "");
  EXPECT_EQ(admitted, 1U);
}

TEST_F(Handshake, NamesBothVersionsToTheServer) {
  open_lobby();
  Channel caller = state_of();
  caller.send_line(kHelloOfVersion7);
  wait_for_a_refusal();
  EXPECT_THAT(log, ElementsAre(HasSubstr("127.0.0.1 speaks version 7 of the protocol, and this ibrtt version 1")));
}

TEST_F(Handshake, NamesBothVersionsToTheClient) {
  auto sockets = connected_pair();
  Channel host(std::move(sockets.first), "node01", 60s);
  Channel caller(std::move(sockets.second), "node02", 60s);
  host.send_line(kHelloOfVersion7);
  EXPECT_THAT(test::message_of<Failure>([&] { introduce_oneself(caller, {}); }),
              HasSubstr("node02 speaks version 7 of the protocol, and this ibrtt version 1"));
}

TEST_F(Handshake, ShowsAHostThatOnlyRepeatsTheCallersWords) {
  auto sockets = connected_pair();
  Channel caller(std::move(sockets.first), "node02", 60s);
  const auto mirror = std::async(std::launch::async, [&] {
    Channel host(std::move(sockets.second), "node01", 60s);
    for (int count = 0; count < 2; ++count) host.send_line(host.receive(60s).line());
  });
  const Credentials credentials{Service::serve, "open sesame"};
  EXPECT_THAT(test::message_of<Failure>([&] { introduce_oneself(caller, credentials); }), HasSubstr("secrets differ"));
}

TEST_F(Handshake, IsNotKeptOutBySilentCallers) {
  open_lobby(60s, 2);
  const std::array silent{state_of(), state_of(), state_of()};
  EXPECT_EQ(refusal_of({Service::serve, "open sesame"}), "");
  EXPECT_THAT(log, ElementsAre(HasSubstr("too many connections"), HasSubstr("too many connections")));
}

TEST_F(Handshake, TurnsASilentCallerAwayInTime) {
  open_lobby(20ms);
  const Channel silent = state_of();
  wait_for_a_refusal();
  EXPECT_THAT(log, ElementsAre(HasSubstr("did not introduce itself within 20 ms")));
}

TEST_F(Handshake, ReadsLittleFromAStranger) {
  open_lobby();
  Channel caller = state_of();
  caller.send_line(std::string(2000, '{'));
  wait_for_a_refusal();
  EXPECT_THAT(log, ElementsAre(HasSubstr("more than 1,024 bytes")));
}

}  // namespace
}  // namespace fabric_inspect::rtt
