// Both ends of a session, on the memory device.
#include <gmock/gmock.h>

#include <future>

#include "rtt/echo.hpp"
#include "rtt/memory_device.hpp"
#include "rtt/origin.hpp"
#include "rtt/session_messages.hpp"
#include "rtt/socket.hpp"
#include "support/thrown.hpp"
#include "support/verbs_ports.hpp"
#include "verbs/loops.hpp"
#include "verbs/queue_pair.hpp"

namespace fabric_inspect::rtt {
namespace {

using namespace std::chrono_literals;
using test::memory_device;
using ::testing::HasSubstr;
using verbs::Operation;

struct Session : ::testing::Test {
  Session() { memory_device() = {}; }

  /// Starts the echo, and gives the origin's end.
  Channel call() {
    auto sockets = connected_pair();
    echo_failure = std::async(std::launch::async, [this, socket = std::move(sockets.second)]() mutable {
      Channel channel(std::move(socket), "the client", echo_timeout);
      return test::message_of<Failure>([&] { answer(channel, server, {}, allowance); });
    });
    return {std::move(sockets.first), "the server", 60s};
  }

  std::string run_plan() {
    Channel channel = call();
    std::string failure = test::message_of<Failure>([&] { measure(channel, client, plan, results); });
    echo_failure.wait();
    return failure;
  }

  verbs::AddressVector route() const { return verbs::choose_route({"a", client.ports}, {"b", server.ports}, {}, 10s); }

  // Without CPUs of their own, both ends yield while they poll.
  Station client{"node01", {test::infiniband_port("memory0", 11)}};
  Station server{"node02", {test::infiniband_port("memory0", 22)}};
  Allowance allowance{1 << 20, 60s};
  Duration echo_timeout = 60s;
  TestPlan plan{.count = 3, .stream_duration = 1ms};
  Measurements results;
  std::future<std::string> echo_failure;
};

TEST_F(Session, MeasuresEveryOperationWithinTheDevicesQueues) {
  plan.count = 300;  // more than the send queue holds, and than a write has marks
  plan.round_trips = {{Operation::send, 1}, {Operation::write, 1}, {Operation::read, 9000}, {Operation::send, 9000}};
  plan.streams = {{Operation::write, 8}, {Operation::read, 1 << 20}};
  EXPECT_EQ(run_plan(), "");
  EXPECT_EQ(echo_failure.get(), "");
  ASSERT_EQ(results.round_trips.size(), 4U);
  for (const RoundTrips& each : results.round_trips) EXPECT_EQ(each.times.count, 300U);
  EXPECT_EQ(results.streams.size(), 2U);
  EXPECT_EQ(results.setup.far_host, "node02");
  EXPECT_EQ(results.setup.route.far.lid, 22);
}

TEST_F(Session, InlinesWhatTheDeviceCan) {
  memory_device().most_inline = 96;
  plan.round_trips = {{Operation::send, 65}};
  EXPECT_EQ(run_plan(), "");
  EXPECT_EQ(results.setup.inline_bytes, 64U);
  EXPECT_EQ(memory_device().inline_posts, 0U);
  memory_device() = {.most_inline = 96};
  plan.round_trips = {{Operation::send, 64}};
  EXPECT_EQ(run_plan(), "");
  EXPECT_EQ(memory_device().inline_posts, memory_device().posts);
}

TEST_F(Session, CatchesACorruptPayloadInEveryKindOfTest) {
  memory_device().corrupts_byte = 100;
  for (const Operation operation : values_of<Operation>()) {
    plan.round_trips = {{operation, 300}};
    EXPECT_THAT(run_plan(), HasSubstr("corrupt payload: byte 100 of 300")) << word(operation);
  }
  plan.round_trips = {};
  for (const Operation operation : {Operation::write, Operation::read}) {
    plan.streams = {{operation, 300}};
    EXPECT_THAT(run_plan(), HasSubstr("corrupt payload: byte 100 of 300")) << word(operation);
  }
}

TEST_F(Session, ExplainsRetriesOnInfinibandByLidAndTellsThePeer) {
  memory_device().drops_everything = true;
  for (const Operation operation : values_of<Operation>()) {
    plan.round_trips = {{operation, 8}};
    EXPECT_THAT(run_plan(), HasSubstr("retries exceeded: memory0:1 gets no acknowledgement from the peer's memory0:1 "
                                      "(LID 22); check that both ports are on one fabric"));
    EXPECT_THAT(echo_failure.get(), HasSubstr("the client reports: retries exceeded"));
  }
}

TEST_F(Session, TakesNoMoreMemoryThanTheServerAllows) {
  plan.round_trips = {{Operation::send, (1 << 20) + 1}};
  EXPECT_THAT(run_plan(),
              HasSubstr("the server reports: messages of 1,048,577 bytes are more than the server's limit"));
}

TEST_F(Session, TakesNoMoreTimeThanTheServerAllows) {
  allowance.time = 100ms;
  plan.stream_duration = 1h;
  plan.streams = {{Operation::read, 8}};
  EXPECT_THAT(run_plan(), HasSubstr("the server reports: the session has used up its 100 ms"));
}

TEST_F(Session, EndsWhenTheClientFallsSilent) {
  echo_timeout = 50ms;
  const Channel channel = call();
  EXPECT_THAT(echo_failure.get(), HasSubstr("the client has said nothing for 50 ms"));
}

TEST_F(Session, OffersAZeroedBufferAndRefusesATestBeyondIt) {
  plan.round_trips = {{Operation::write, 4096}};
  ASSERT_EQ(run_plan(), "");  // an earlier client, with its own data

  Channel channel = call();
  channel.expect<Offer>();
  verbs::QueuePair pair(route(), verbs::QueuePair::Role::origin, 4096, std::nullopt);
  channel.send(Connect{reversed(route()), pair.contact(), 4096});
  pair.connect(channel.expect<Connected>().contact);
  std::ranges::fill(pair.incoming(), 0xff);
  transfer(pair, Operation::read, 4096, {60s, [] { return false; }});
  EXPECT_EQ(std::ranges::count(pair.incoming(), 0), 4096);

  channel.send(Start{Operation::write, 4097});
  EXPECT_THAT(echo_failure.get(), HasSubstr("does not fit the buffer"));
}

TEST_F(Session, RefusesAPortThatWasNotOffered) {
  Channel channel = call();
  Connect request{.route = reversed(route()), .capacity = 8};
  request.route.near.port.device = "other0";
  channel.send(request);
  EXPECT_THAT(echo_failure.get(), HasSubstr("does not fit the ports"));
}

}  // namespace
}  // namespace fabric_inspect::rtt
