#include "rtt/echo.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "rtt/session_messages.hpp"
#include "rtt/socket.hpp"
#include "rtt/stage.hpp"
#include "verbs/loops.hpp"
#include "verbs/queue_pair.hpp"

namespace fabric_inspect::rtt {
namespace {

/// Inactive ports stay in, so that the origin can say why the one that its user named will not do.
std::vector<verbs::DevicePort> ports_to_offer(const Station& station, const verbs::PortWish& wish) {
  const bool is_confined = wish.device || wish.number || wish.gid_index;
  return is_confined ? usable_ports(station.ports, wish, station.host) : station.ports;
}

void check_request(const Connect& request, const Offer& offer, const Allowance& allowance) {
  if (request.capacity > allowance.bytes) {
    throw Failure(Trouble::refused,
                  fmt::format("messages of {} bytes are more than the server's limit of {}",
                              with_commas(request.capacity), with_commas(allowance.bytes)),
                  "lower --size, or raise the server's --max-size");
  }
  if (request.capacity == 0 || request.inline_bytes > 4096U || !starts_at_one_of(request.route, offer.ports)) {
    throw Failure(Trouble::protocol, "the request does not fit the ports that were offered");
  }
}

class Echo {
 public:
  Echo(Channel& channel, const Allowance& allowance)
      : channel_(channel), allowance_(allowance), deadline_(now() + allowance.time) {}

  void run(const Station& station, const verbs::PortWish& wish, Stage& stage) {
    const Offer offer{station.host, ports_to_offer(station, wish)};
    channel_.send(offer);
    const auto request = next(channel_.timeout()).as<Connect>();
    check_request(request, offer, allowance_);
    stage.use(request.route, channel_.peer());
    stage.enter("connecting the queue pairs");

    const std::optional<unsigned> cpu = station.settle_near(request.route.near.port.device, request.cpu);
    verbs::QueuePair& pair =
        pair_.emplace(request.route, verbs::QueuePair::Role::echo, request.capacity, request.inline_bytes);
    pair.connect(request.contact);
    channel_.send(Connected{pair.contact(), cpu});
    stage.enter("answering");

    // A slow link needs the origin's timeout at both ends. The allowance still bounds the session.
    const Duration timeout =
        std::max<Duration>(channel_.timeout(), std::chrono::milliseconds(request.timeout_ms.value_or(0)));
    const verbs::WaitLimits watch{timeout, [this] { return channel_.has_news(); },
                                  station.is_crowded() || (cpu && cpu == request.cpu)};
    while (true) {
      const Message message = next(timeout);
      if (message.is<Goodbye>()) return;
      serve_test(message.as<Start>(), pair, watch);
    }
  }

 private:
  void serve_test(const Start& start, verbs::QueuePair& pair, const verbs::WaitLimits& watch) {
    if (start.bytes == 0 || start.bytes > pair.incoming().size() || start.echo == verbs::Operation::read) {
      throw Failure(Trouble::protocol, "the test does not fit the buffer that was agreed");
    }
    std::ranges::fill(pair.incoming().first(start.bytes), 0);
    channel_.send(Started{});
    if (start.echo) verbs::echo(pair, *start.echo, start.bytes, deadline_, watch);
    // This end sees nothing of reads and streams, so it cannot tell a long one from silence.
    next(start.echo ? watch.timeout : allowance_.time).as<Stop>();
    channel_.send(Stopped{});
  }

  Message next(Duration timeout) {
    const Duration left = deadline_ - now();
    if (left <= Duration::zero() || (left < timeout && !channel_.has_news(left))) {
      throw Failure(Trouble::timeout, "the session has used up its " + describe_duration(allowance_.time),
                    "measure less, or raise the server's --max-time");
    }
    return channel_.receive(std::min(timeout, left));
  }

  Channel& channel_;
  Allowance allowance_;
  Instant deadline_;
  std::optional<verbs::QueuePair> pair_;
};

}  // namespace

void answer(Channel& channel, const Station& station, const verbs::PortWish& wish, const Allowance& allowance) {
  // Its queue pair stays until the origin has been told why, or the origin would blame the fabric.
  Echo echo(channel, allowance);
  Stage stage(channel, station.host, "choosing the ports");
  try {
    echo.run(station, wish, stage);
  } catch (const PeersFailure& failure) {
    stage.rethrow(failure);
  } catch (const Failure& failure) {
    channel.give_up(failure.problem());
    stage.rethrow(failure);
  }
}

}  // namespace fabric_inspect::rtt
