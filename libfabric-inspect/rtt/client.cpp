#include "rtt/client.hpp"

#include <future>

#include "rtt/echo.hpp"
#include "rtt/handshake.hpp"
#include "rtt/origin.hpp"
#include "rtt/sizes.hpp"
#include "rtt/socket.hpp"
#include "rtt/stage.hpp"

namespace fabric_inspect::rtt {
namespace {

Measurements measure_keeping_results(Channel channel, const Station& station, const TestPlan& plan) {
  Measurements measurements;
  try {
    measure(channel, station, plan, measurements);
  } catch (const Failure& failure) {
    const bool has_news = !measurements.round_trips.empty() || !measurements.streams.empty() ||
                          failure.trouble == Trouble::payload_corrupt;
    if (!has_news) throw;
    measurements.problem = failure.problem();
  }
  return measurements;
}

}  // namespace

Measurements measure_host(const std::string& host, const TestPlan& plan, const Control& control) {
  const Station station = this_station();
  // A server without a secret has only one session to give: it is not spent on a mistake at this end.
  usable_ports(station.ports, plan.route.near, station.host);
  Channel channel(connect_to(host, control.tcp_port, control.timeout, now() + control.wait,
                             "start 'ibrtt serve' there, with the same --tcp-port"),
                  host, control.timeout);
  const Stage stage(channel, station.host, "greeting over TCP");
  try {
    introduce_oneself(channel, {Service::serve, control.secret});
  } catch (const Failure& failure) {
    stage.rethrow(failure);
  }
  return measure_keeping_results(std::move(channel), station, plan);
}

Measurements measure_loopback(TestPlan plan, Duration timeout) {
  const Station station = this_station();
  verbs::PortWish& far = plan.route.far;
  if (!far.device) {
    far.device = plan.route.near.device;
    if (!far.number) far.number = plan.route.near.number;
  }
  if (!far.gid_index) far.gid_index = plan.route.near.gid_index;

  auto [near_socket, far_socket] = connected_pair();
  // Whatever stops the echo reaches the origin as a message. The echo ends when the origin closes its socket.
  const auto echo = std::async(std::launch::async, [&station, timeout, socket = std::move(far_socket)]() mutable {
    Channel channel(std::move(socket), "the measuring end", timeout);
    answer(channel, station, {}, {kLargestSize, std::chrono::days(7)});
  });
  return measure_keeping_results(Channel(std::move(near_socket), "the answering end", timeout), station, plan);
}

}  // namespace fabric_inspect::rtt
