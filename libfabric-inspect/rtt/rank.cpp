#include "rtt/rank.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/name.hpp"
#include "rtt/blame.hpp"
#include "rtt/echo.hpp"
#include "rtt/handshake.hpp"
#include "rtt/origin.hpp"
#include "rtt/sizes.hpp"
#include "rtt/socket.hpp"
#include "topology/rail_filter.hpp"

namespace fabric_inspect::rtt {
namespace {

Figures figures_of(const Measurements& measurements) {
  const Distribution& times = measurements.round_trips.at(0).times;
  Figures figures{.round_trip_ns = static_cast<double>(times.median.count()),
                  .p99_ns = static_cast<double>(times.p99.count()),
                  .link_bytes_per_second = measurements.setup.route.bytes_per_second};
  for (const Bandwidth& stream : measurements.streams) {
    const double rate = stream.bytes_per_second();
    figures.bytes_per_second = std::min(figures.bytes_per_second.value_or(rate), rate);
  }
  return figures;
}

}  // namespace

Rank::Rank(const MatrixOptions& options)
    : options_(options), join_{options.launch.rank, options.launch.size, options.launch.job, host::this_host_name()} {
  const verbs::PortWish& wish = options.plan.route.near;
  const topology::RailFilter rail(options.rail);
  try {
    station_ = this_station();
    std::erase_if(station_.ports, [&](const verbs::DevicePort& port) { return !rail.matches(port.name.device); });
    if (station_.ports.empty()) {
      throw Failure(Trouble::no_device, fmt::format("no verbs device matches --rail '{}'", *options.rail));
    }
    const auto usable = usable_ports(station_.ports, wish, "this host");
    for (const verbs::DevicePort& port : station_.ports) {
      const bool is_usable = std::ranges::count(usable, port.name, &verbs::DevicePort::name) > 0;
      if (is_usable || !port.is_active()) join_.ports.push_back({port.name, port.link_layer, is_usable});
    }
  } catch (const Failure& failure) {
    join_.problem = {failure.trouble, printable(failure.what())};
  }
}

void Rank::work(Channel leader) {
  leader.send(join_);
  const std::string leaders_name = leader.peer();
  const Duration step = options_.session_limit() + 2 * options_.control.timeout;
  for (Duration timeout = options_.control.wait + step;; timeout = step) {
    const Message message = leader.receive(timeout);
    if (message.is<Finish>()) {
      const auto refusal = message.as<Finish>().refusal;
      if (!refusal) return;
      throw Failure(Trouble::refused, fmt::format("{} turned this rank away: {}", leaders_name, *refusal));
    }
    if (!message.is<Assign>()) continue;  // a rest, or the late words of an earlier partner
    const auto assignment = message.as<Assign>();
    leader.rename_peer(assignment.partner);
    const Done done = take_part(leader, assignment);
    leader.rename_peer(leaders_name);
    leader.send(done);
  }
}

Done Rank::take_part(Channel& leader, const Assign& assignment) try {
  station_.seats = std::clamp(assignment.seats, 1U, options_.launch.size);
  station_.seat = assignment.seat % station_.seats;
  TestPlan plan = options_.plan;
  plan.route.near = {assignment.port.device, assignment.port.number, plan.route.near.gid_index};
  if (!assignment.is_origin) {
    answer(leader, station_, plan.route.near, {kLargestSize, options_.session_limit()});
    return {};
  }
  Measurements measurements;
  measure(leader, station_, plan, measurements);
  const Figures figures = figures_of(measurements);
  notes_.push_back(fmt::format(
      "{} {} to {}: round trip {}{}", station_.host, to_string(assignment.port), assignment.partner,
      describe_figure(*figures.round_trip_ns, Metric::round_trip),
      figures.bytes_per_second ? ", " + describe_figure(*figures.bytes_per_second, Metric::bandwidth) : ""));
  return {.figures = figures};
} catch (const PeersFailure&) {
  return {};
} catch (const Failure& failure) {
  return {.problem = Problem{failure.trouble, printable(failure.what())}};
}

void follow_matrix(const std::string& leader, const MatrixOptions& options, const Log& log) {
  const Control& control = options.control;
  Rank rank(options);
  try {
    Channel channel(
        connect_to(leader, control.tcp_port, control.timeout, now() + control.wait,
                   "rank 0 never arrived there, or began without this rank: check --leader, or raise --wait"),
        fmt::format("rank 0 on {}", leader), control.timeout);
    introduce_oneself(channel, {Service::matrix, control.secret});
    rank.work(std::move(channel));
  } catch (const Failure& failure) {
    std::ranges::for_each(rank.notes(), log);
    throw Failure(failure.trouble, fmt::format("rank {}: {}", options.launch.rank, failure.what()));
  }
}

}  // namespace fabric_inspect::rtt
