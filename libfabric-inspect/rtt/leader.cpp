#include "rtt/leader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>
#include <thread>

#include "base/listener.hpp"
#include "base/text.hpp"
#include "rtt/handshake.hpp"
#include "rtt/rank.hpp"
#include "rtt/socket.hpp"

namespace fabric_inspect::rtt {
namespace {

constexpr std::size_t kMostPortsOfRank = 256;

std::optional<std::string> objection_to(const Join& join, const jobs::Launch& launch,
                                        const std::vector<Member>& members) {
  if (join.size != launch.size || join.job != launch.job || join.rank >= join.size) {
    return "it is of another job; give each job its own --tcp-port";
  }
  if (members[join.rank].presence != Presence::absent) return fmt::format("rank {} has already arrived", join.rank);
  if (join.ports.size() > kMostPortsOfRank) return fmt::format("it has over {} ports; use --rail", kMostPortsOfRank);
  return std::nullopt;
}

/// Rank 0's own measuring. Should it hang in a verbs call, it is left behind, so that the others' results are printed.
class OwnRank {
 public:
  explicit OwnRank(const MatrixOptions& options) : state_(std::make_shared<State>(options)) {}
  OwnRank(const OwnRank&) = delete;
  OwnRank& operator=(const OwnRank&) = delete;
  ~OwnRank() {
    if (!thread_.joinable()) return;
    done_.wait_for(state_->options.control.timeout) == std::future_status::ready ? thread_.join() : thread_.detach();
  }

  void start(Channel leader) {
    std::packaged_task<void(Channel)> work([state = state_](Channel channel) { state->rank.work(std::move(channel)); });
    done_ = work.get_future();
    thread_ = std::thread(std::move(work), std::move(leader));
  }

 private:
  struct State {
    explicit State(MatrixOptions given) : options(std::move(given)), rank(options) {}
    MatrixOptions options;
    Rank rank;
  };

  std::shared_ptr<State> state_;
  std::future<void> done_;
  std::thread thread_;
};

}  // namespace

Leader::Leader(const MatrixOptions& options, Log log)
    : options_(options), log_(std::move(log)), seats_(options.launch.size) {
  job_.members.resize(options.launch.size);
  for (std::size_t rank = 0; rank < options.launch.hosts.size(); ++rank) {
    job_.members[rank].host = options.launch.hosts[rank];
  }
}

void Leader::welcome(Channel channel) try {
  auto join = channel.expect<Join>();
  if (const auto objection = objection_to(join, options_.launch, job_.members)) {
    channel.send(Finish{objection});
    throw Failure(Trouble::refused, *objection);
  }
  job_.members[join.rank] = {Presence::present, std::string(fit_width(join.host, 64)), std::move(join.ports),
                             std::move(join.problem)};
  seats_[join.rank].channel = std::move(channel);
  ++arrived_;
} catch (const Failure& failure) {
  log_(fmt::format("turned away {}: {}", channel.peer(), failure.what()));
}

Job Leader::run() {
  number_neighbours();
  job_.rails = find_rails(job_.members);
  job_.outcomes = run_steps(schedule(job_.rails, options_.cross_rail, options_.rounds));
  // A burst of other people's traffic, or of work on a host, is no fault. Nor are two streams that met on an uplink, so
  // those get the fabric to themselves, as far as time allows.
  const std::size_t spread = options_.plan.streams.empty() ? 1 : 64;
  for (const Outcome& second : run_steps(schedule(slow_pairs(job_.outcomes, options_.tolerance), spread))) {
    Outcome& first = *std::ranges::lower_bound(job_.outcomes, second.pair, {}, &Outcome::pair);
    first = combine(first, second);
  }
  for (unsigned rank = 0; rank < seats_.size(); ++rank) tell(rank, to_line(Finish{}));
  return std::move(job_);
}

std::vector<Outcome> Leader::run_steps(std::vector<Step> steps) {
  std::vector<Outcome> outcomes;
  for (Step& step : steps) run_step(std::move(step), outcomes);
  std::ranges::sort(outcomes, {}, &Outcome::pair);
  return outcomes;
}

void Leader::number_neighbours() {
  std::map<std::optional<std::string>, unsigned> ranks_on;
  for (unsigned rank = 0; rank < seats_.size(); ++rank)
    seats_[rank].place_on_host = ranks_on[job_.members[rank].host]++;
  for (unsigned rank = 0; rank < seats_.size(); ++rank) seats_[rank].ranks_on_host = ranks_on[job_.members[rank].host];
}

void Leader::run_step(Step step, std::vector<Outcome>& outcomes) {
  std::erase_if(step,
                [&](const Pair& pair) { return !seats_[pair.origin.rank].channel || !seats_[pair.echo.rank].channel; });
  for (const Pair& pair : step) {
    assign(pair.origin, pair.echo, true);
    assign(pair.echo, pair.origin, false);
  }
  for (unsigned rank = 0; rank < seats_.size(); ++rank) {
    if (!seats_[rank].is_busy) tell(rank, to_line(Rest{}));
  }
  // A rank whose partner hangs has given up by then, so whoever is still busy hangs itself.
  relay(now() + options_.session_limit() + options_.control.timeout);
  std::vector<unsigned> hung;
  for (unsigned rank = 0; rank < seats_.size(); ++rank) {
    if (std::exchange(seats_[rank].is_busy, false)) hung.push_back(rank);
  }
  for (const unsigned rank : hung) lose(rank, Presence::silent);
  for (const Pair& pair : step) {
    if (auto outcome = outcome_of(pair)) outcomes.push_back(std::move(*outcome));
  }
}

void Leader::assign(End end, End partner, bool is_origin) {
  Seat& seat = seats_[end.rank];
  seat.partner = partner.rank;
  seat.figures = {};
  seat.problem.reset();
  if (!seats_[partner.rank].channel) return;
  seat.is_busy = true;
  const std::string name = fmt::format("rank {} on {}", partner.rank, *job_.members[partner.rank].host);
  tell(end.rank,
       to_line(Assign{is_origin, *job_.rails[end.rail].ports[end.rank], name, seat.place_on_host, seat.ranks_on_host}));
}

void Leader::relay(Instant deadline) {
  while (std::ranges::any_of(seats_, &Seat::is_busy) && now() < deadline) {
    std::vector<pollfd> watched;
    watched.reserve(seats_.size());
    for (const Seat& seat : seats_) watched.push_back({seat.channel ? seat.channel->socket().get() : -1, POLLIN, 0});
    wait_for(watched, deadline);
    for (unsigned rank = 0; rank < seats_.size(); ++rank) {
      if (watched[rank].revents != 0) hear(rank);
    }
  }
}

void Leader::hear(unsigned rank) try {
  Seat& seat = seats_[rank];
  // A session never has more than two messages on their way. The bound keeps a flood from holding the leader here.
  for (int count = 0; count < 16 && seat.channel; ++count) {
    const auto message = seat.channel->try_receive();
    if (!message) return;
    if (!seat.is_busy) continue;
    if (message->is<Done>()) {
      const auto done = message->as<Done>();
      seat.figures = done.figures;
      seat.problem = done.problem;
      seat.is_busy = false;
    } else if (seats_[seat.partner].is_busy) {
      tell(seat.partner, message->line());
    }
  }
} catch (const Failure&) {
  lose(rank, Presence::died);
}

void Leader::tell(unsigned rank, const std::string& line) try {
  if (seats_[rank].channel) seats_[rank].channel->send_line(line);
} catch (const Failure& failure) {
  lose(rank, failure.trouble == Trouble::timeout ? Presence::silent : Presence::died);
}

void Leader::lose(unsigned rank, Presence how) {
  Seat& seat = seats_[rank];
  seat.channel.reset();
  job_.members[rank].presence = how;
  // At once, since some launchers now end the whole job.
  const std::string news = fmt::format("rank {} on {} {}", rank, *job_.members[rank].host,
                                       how == Presence::died ? "has died" : "no longer answers");
  log_(news + "; going on without it");
  Seat& partner = seats_[seat.partner];
  if (std::exchange(seat.is_busy, false) && partner.is_busy) partner.channel->give_up({Trouble::peer_gone, news});
}

std::optional<Outcome> Leader::outcome_of(const Pair& pair) const {
  const Seat& origin = seats_[pair.origin.rank];
  const Seat& echo = seats_[pair.echo.rank];
  if (origin.figures.round_trip_ns) return Outcome{.pair = pair, .figures = origin.figures};
  // A pair that broke with one of its ranks says nothing about the fabric.
  if (!origin.channel || !echo.channel) return std::nullopt;
  for (const End end : {pair.origin, pair.echo}) {
    const auto& problem = seats_[end.rank].problem;
    if (problem && is_one_hosts(problem->cause)) return Outcome{.pair = pair, .problem = problem, .culprit = end};
  }
  const auto& problem = origin.problem ? origin.problem : echo.problem;
  return Outcome{.pair = pair, .problem = problem.value_or(Problem{Trouble::protocol, "neither end gave a result"})};
}

Job lead_matrix(const MatrixOptions& options, const Log& log) {
  const Control& control = options.control;
  allow_many_connections();
  OwnRank own_rank(options);  // outlives the leader, whose end of the connection ends it
  Descriptor listener = listen_at({control.listen_address.value_or(""), control.tcp_port}, "--tcp-port").socket;

  Leader leader(options, log);
  auto [leaders_end, ranks_end] = connected_pair();
  own_rank.start(Channel(std::move(ranks_end), "the leader", control.timeout));
  leader.welcome(Channel(std::move(leaders_end), "rank 0", control.timeout));
  {
    Lobby lobby(std::move(listener), {Service::matrix, control.secret}, control.timeout, options.launch.size + 64, log);
    const Instant deadline = now() + control.wait;
    while (!leader.is_complete()) {
      auto caller = lobby.admit(deadline);
      if (!caller) break;
      leader.welcome(std::move(*caller));
    }
  }
  return leader.run();
}

}  // namespace fabric_inspect::rtt
