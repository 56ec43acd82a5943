// The input is all that ibrtt's peers say. Its first byte chooses who listens.
#include <sys/socket.h>
#include <sys/un.h>

#include <array>

#include "base/lines.hpp"
#include "fuzz/fuzzers.hpp"
#include "fuzz/harness.hpp"
#include "rtt/echo.hpp"
#include "rtt/handshake.hpp"
#include "rtt/leader.hpp"
#include "rtt/matrix_messages.hpp"
#include "rtt/memory_device.hpp"
#include "rtt/origin.hpp"
#include "rtt/socket.hpp"
#include "support/verbs_ports.hpp"

namespace fabric_inspect::fuzz {
namespace {

constexpr Duration kTimeout = std::chrono::seconds(1);

/// After its words the peer is heard to hang up, so that nobody ever waits.
void say_all(const Descriptor& socket, std::string_view words) {
  ::send(socket.get(), words.data(), words.size(), MSG_NOSIGNAL);
  ::shutdown(socket.get(), SHUT_WR);
}

class Peers {
 public:
  rtt::Channel one_who_says(std::string_view words) {
    auto sockets = rtt::connected_pair();
    say_all(sockets.second, words);
    far_ends_.push_back(std::move(sockets.second));
    return {std::move(sockets.first), "the peer", kTimeout};
  }

 private:
  std::vector<Descriptor> far_ends_;
};

/// Its device loses every packet: one of plain memory would write to any address that a peer names.
rtt::Station lonely_station() {
  test::memory_device() = {.drops_everything = true};
  rtt::Station station{"node1", {test::infiniband_port("memory0", 11), test::roce_port("memory0", 0x0A000001)}};
  station.ports.back().name.number = 2;
  return station;
}

void hear_as_lobby(std::string_view words) {
  // An address of only a family gets an unused name outside the file system.
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  Descriptor listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0));
  const Descriptor caller(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0));
  require(::bind(listener.get(), generic, sizeof address.sun_family) == 0 && ::listen(listener.get(), 1) == 0 &&
              ::getsockname(listener.get(), generic, &size) == 0 && ::connect(caller.get(), generic, size) == 0,
          "a local socket connects");
  say_all(caller, words);
  const auto end_at_refusal = [](const std::string& why) { throw InputError(why); };
  rtt::Lobby(std::move(listener), {.secret = "secret"}, kTimeout, 1, end_at_refusal).admit(Instant::max());
  require(false, "nobody enters without the secret");
}

void hear_as_caller(std::string_view words) {
  Peers peers;
  rtt::Channel channel = peers.one_who_says(words);
  rtt::introduce_oneself(channel, {.secret = "secret"});
  require(false, "no host passes without the secret");
}

void hear_as_echo(std::string_view words) {
  Peers peers;
  rtt::Channel channel = peers.one_who_says(words);
  rtt::answer(channel, lonely_station(), {}, {1 << 16, kTimeout});
}

void hear_as_origin(std::string_view words) {
  Peers peers;
  rtt::Channel channel = peers.one_who_says(words);
  rtt::Measurements measurements;
  rtt::measure(channel, lonely_station(), {}, measurements);
}

void hear_as_rank(std::string_view words) {
  Peers peers;
  rtt::Channel channel = peers.one_who_says(words);
  rtt::Message message = channel.receive(kTimeout);
  for (; !message.is<rtt::Finish>(); message = channel.receive(kTimeout)) message.as<rtt::Assign>();
  message.as<rtt::Finish>();
}

/// Each part is a rank, and each line after its join is what it says in one step.
void hear_as_leader(std::string_view words) {
  constexpr int heard_in_one_step = 16;
  const std::vector<std::string_view> ranks = parts_of(words);
  const rtt::MatrixOptions options{.launch = {.size = static_cast<unsigned>(std::min<std::size_t>(ranks.size(), 6))},
                                   .control = {.timeout = std::chrono::milliseconds(20)},
                                   .plan = {.budget = Duration{}},
                                   .cross_rail = true};
  Peers peers;
  rtt::Leader leader(options, [](const std::string& /*line*/) {});
  for (unsigned rank = 0; rank < options.launch.size; ++rank) {
    std::string script;
    for_each_line(ranks[rank], [&](std::string_view line, std::size_t number) {
      for (int count = 1; number > 1 && count < heard_in_one_step; ++count) script += "{\"type\":\"\"}\n";
      script.append(line).push_back('\n');
    });
    leader.welcome(peers.one_who_says(script));
  }
  const rtt::Job job = leader.run();
  for (const rtt::Finding& finding : rtt::judge(job, {}).findings) require_printable(finding.detail);
  if (job.outcomes.empty()) throw InputError("no pair was measured");
}

}  // namespace

void control_messages(std::string_view input) {
  constexpr std::array listeners{hear_as_lobby,  hear_as_caller, hear_as_echo,
                                 hear_as_origin, hear_as_rank,   hear_as_leader};
  if (!input.empty()) listeners[static_cast<std::uint8_t>(input[0]) % listeners.size()](input.substr(1));
}

}  // namespace fabric_inspect::fuzz
