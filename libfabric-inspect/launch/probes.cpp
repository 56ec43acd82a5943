#include "launch/probes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "base/listener.hpp"
#include "base/text.hpp"
#include "rtt/leader.hpp"
#include "rtt/socket.hpp"

namespace fabric_inspect::launch {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostLinesOfLauncher = 60;

}  // namespace

bool TimeLimits::is_over(Instant deadline) const { return rtt::now() >= std::min(deadline, end) || is_interrupted(); }

Probes::Probes(const Method& method, const std::vector<std::string>& hosts, ProbeOrder order, TimeLimits limits)
    : limits_(std::move(limits)),
      connections_due_(1 + order.addresses.size()),
      attempt_{.method = method, .timeout = limits_.start},
      names_(hosts),
      channels_(hosts.size()),
      last_start_(rtt::now()) {
  rtt::allow_many_connections();
  Listener listener = listen_at({});
  attempt_.port = order.port = listener.endpoint.port;
  order.lifetime = std::max<Duration>(limits_.end - rtt::now(), 1s);
  order.timeout = limits_.connection;
  std::error_code unknown;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe", unknown);
  LaunchPlan plan = plan_launch(method, hosts, {unknown ? "ibdoctor" : program, "launch", "--probe", to_string(order)},
                                limits_.connection);

  for (const std::string& host : hosts) attempt_.hosts.push_back({host});
  attempt_.calls.resize(plan.calls.size());
  for (std::size_t call = 0; call < plan.calls.size(); ++call) {
    for (const std::string& host : plan.calls[call].hosts) attempt_.hosts[*place_of(host)].call = call;
  }
  lobby_.emplace(std::move(listener.socket), rtt::Credentials{rtt::Service::launch, plan.secret}, limits_.start,
                 hosts.size() * connections_due_ + 64, [](const std::string&) {});
  launchers_.emplace(std::move(plan));
}

Probes::~Probes() {
  lobby_.reset();
  newcomers_.clear();
  channels_.clear();
  // Probes leave when their connections close, and their launchers with them.
  const Duration grace = attempt_.has_started_all() ? 1s : 0s;
  if (launchers_) launchers_->end(rtt::now() + grace, [](std::size_t, std::string_view) {});
}

std::optional<std::size_t> Probes::place_of(std::string_view name) const {
  const std::vector<std::size_t> places = names_.find(name);
  const auto exact =
      std::ranges::find_if(places, [&](std::size_t place) { return attempt_.hosts[place].name == name; });
  if (!places.empty()) return exact != places.end() ? *exact : places.front();
  return std::nullopt;
}

void Probes::hear_launcher(std::size_t call, std::string_view line) {
  const std::size_t mark = line.find(kProbeMark);
  const std::string_view news = mark == std::string_view::npos ? "" : line.substr(mark + kProbeMark.size());
  const std::vector<std::string_view> pieces = split(news);
  if (news.starts_with('{')) {
    try {
      auto connection = rtt::Message(std::string(news), "a probe").as<Connection>();
      const auto host = place_of(connection.host);
      if (host && !channels_[*host] && attempt_.hosts[*host].connections.size() < connections_due_)
        attempt_.hosts[*host].connections.push_back(std::move(connection));
    } catch (const rtt::Failure&) {
      // The launcher has mixed two lines. The host then counts as not seen, unless it gets through over TCP.
    }
  } else if (pieces.size() == 2 && (pieces[0] == "started" || pieces[0] == "failed")) {
    const auto host = place_of(pieces[1]);
    if (!host) return;
    attempt_.hosts[*host].has_started = true;
    attempt_.hosts[*host].lacks_probe = pieces[0] == "failed";
    last_start_ = rtt::now();
  } else if (std::vector<std::string>& words = attempt_.calls[call].words;
             words.size() < kMostLinesOfLauncher && line.find_first_not_of(" \t-=") != std::string_view::npos) {
    words.push_back(printable(trim(line)));
  }
}

/// False while it has yet to speak. A probe keeps only one of its connections.
bool Probes::hear_newcomer(rtt::Channel& channel, const RequestOf& request_of) try {
  const std::optional<rtt::Message> message = channel.try_receive();
  if (!message) return false;
  auto arrival = message->as<Arrival>();
  const auto host = place_of(arrival.host);
  if (!host || channels_[*host]) return true;
  attempt_.hosts[*host].has_started = true;
  attempt_.hosts[*host].connections = std::move(arrival.connections);
  last_start_ = rtt::now();
  channel.send(request_of(attempt_.hosts[*host].name));
  channels_[*host] = std::move(channel);
  return true;
} catch (const rtt::Failure&) {
  return true;
}

void Probes::hear_probes(const RequestOf& request_of) {
  const Instant pause_ends = rtt::now() + 10ms;
  while (auto channel = lobby_->admit(pause_ends)) newcomers_.push_back(std::move(*channel));
  newcomers_.remove_if([&](rtt::Channel& channel) { return hear_newcomer(channel, request_of); });
  for (std::size_t host = 0; host < channels_.size(); ++host) {
    if (!channels_[host] || attempt_.hosts[host].report) continue;
    try {
      if (const auto message = channels_[host]->try_receive()) attempt_.hosts[host].report = message->as<Report>().line;
    } catch (const rtt::Failure&) {
      channels_[host].reset();
      attempt_.hosts[host].lacks_probe = true;
    }
  }
}

bool Probes::is_settled(std::size_t host) const {
  const ProbedHost& its = attempt_.hosts[host];
  const bool is_cut_off =
      its.connections.size() == connections_due_ &&
      std::ranges::all_of(its.connections, [](const Connection& each) { return each.error.has_value(); });
  return its.report || its.lacks_probe || is_cut_off || attempt_.calls[its.call].exit_status;
}

const Attempt& Probes::gather(const RequestOf& request_of) {
  const Instant start_deadline = rtt::now() + limits_.start;
  const auto hear = [this](std::size_t call, std::string_view line) { hear_launcher(call, line); };
  for (bool waits = true; waits;) {
    hear_probes(request_of);
    // The status first: a launcher that has ended has said all.
    for (std::size_t call = 0; call < attempt_.calls.size(); ++call)
      attempt_.calls[call].exit_status = launchers_->exit_status(call);
    launchers_->read(hear);
    const bool may_yet_start = !limits_.is_over(start_deadline);
    const bool may_yet_report = !limits_.is_over(last_start_ + limits_.start + limits_.connection);
    waits = false;
    for (std::size_t host = 0; host < attempt_.hosts.size() && !waits; ++host) {
      waits = !is_settled(host) && (attempt_.hosts[host].has_started ? may_yet_report : may_yet_start);
    }
  }
  launchers_->read(hear);
  lobby_.reset();
  for (ProbedHost& host : attempt_.hosts) {
    // PBS sends the output of a task to the job's file, so there its silent end is all that shows.
    const CallResult& call = attempt_.calls[host.call];
    host.has_started |= attempt_.method.launcher == Launcher::pbsdsh && call.exit_status == 0 && call.words.empty();
  }
  return attempt_;
}

std::optional<rtt::Job> Probes::measure(const std::optional<std::string>& rail) {
  std::vector<std::size_t> ranks;
  std::vector<Descriptor> sockets;
  for (std::size_t host = 0; host < channels_.size(); ++host) {
    if (!channels_[host] || !attempt_.hosts[host].report) continue;
    ranks.push_back(host);
    sockets.emplace_back(::fcntl(channels_[host]->socket().get(), F_DUPFD_CLOEXEC, 0));
  }
  Measure request{0, static_cast<unsigned>(ranks.size()), static_cast<std::uint32_t>(limits_.connection / 1ms), rail};
  const rtt::MatrixOptions options = request.matrix();
  std::future<rtt::Job> result = std::async(std::launch::async, [&] {
    for (request.rank = 0; request.rank < request.size; ++request.rank) {
      try {
        channels_[ranks[request.rank]]->send(request);
      } catch (const rtt::Failure&) {
        // The leader finds it absent.
      }
    }
    rtt::Leader leader(options, [](const std::string&) {});
    for (const std::size_t host : ranks) leader.welcome(std::move(*channels_[host]));
    return leader.run();
  });
  while (result.wait_for(20ms) != std::future_status::ready) {
    if (!limits_.is_over(limits_.end)) continue;
    for (const Descriptor& socket : sockets) ::shutdown(socket.get(), SHUT_RDWR);
    return std::nullopt;
  }
  rtt::Job job = result.get();
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) job.members[rank].host = attempt_.hosts[ranks[rank]].name;
  return job;
}

}  // namespace fabric_inspect::launch
