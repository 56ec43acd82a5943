#include "launch/probe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <sstream>
#include <thread>

#include "base/file.hpp"
#include "base/text.hpp"
#include "checks/diagnosis_json.hpp"
#include "checks/host/host_checks.hpp"
#include "launch/launchers.hpp"
#include "launch/messages.hpp"
#include "rtt/handshake.hpp"
#include "rtt/rank.hpp"
#include "rtt/socket.hpp"

namespace fabric_inspect::launch {

namespace {

struct Try {
  Connection connection;
  std::optional<rtt::Channel> channel;
};

/// The handshake also tells whether it is the right host that answered.
Try try_address(const std::string& address, const ProbeOrder& order, const std::string& secret) try {
  rtt::ConnectResult result = rtt::try_connect(address, order.port, order.timeout);
  if (!result.socket) return {{.address = address, .error = system_message(result.error)}};
  rtt::Channel channel(std::move(result.socket), order.name, order.lifetime);
  rtt::introduce_oneself(channel, {rtt::Service::launch, secret});
  return {{.address = address}, std::move(channel)};
} catch (const Error&) {
  return {{.address = address, .error = "another program answers there"}};
}

Try try_name(const ProbeOrder& order, const std::string& secret) try {
  std::optional<Try> first;
  for (const std::string& address : rtt::addresses_of(order.name)) {
    Try result = try_address(address, order, secret);
    if (result.channel) return result;
    if (!first) first = std::move(result);
  }
  return std::move(*first);
} catch (const InputError&) {
  return {{.error = "the name is not known there"}};
}

/// On a thread that is left behind where a name server keeps it waiting.
std::future<Try> in_background(auto work) {
  std::packaged_task<Try()> task(std::move(work));
  std::future<Try> result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

/// By name first, then by each address.
std::vector<Try> reach_back(const ProbeOrder& order, const std::string& secret) {
  std::vector<std::future<Try>> pending;
  pending.push_back(in_background([=] { return try_name(order, secret); }));
  for (const std::string& address : order.addresses)
    pending.push_back(in_background([=] { return try_address(address, order, secret); }));
  const Instant deadline = rtt::now() + 2 * order.timeout + order.timeout / 4;
  std::vector<Try> tries;
  for (std::future<Try>& each : pending) {
    const auto address = tries.empty() ? std::nullopt : std::optional(order.addresses[tries.size() - 1]);
    const bool is_done = each.wait_for(deadline - rtt::now()) == std::future_status::ready;
    tries.push_back(is_done ? each.get() : Try{{.address = address, .error = "no answer came in time"}});
  }
  tries.front().connection.is_by_name = true;
  return tries;
}

Report inspect_this_host(const Inspect& request) {
  host::HostFacts facts = host::read_host_facts(request.sysfs);
  const checks::FabricQuestion question{.expected_rate = parse_link_rate(request.expected_rate.value_or(""))};
  std::ostringstream line;
  checks::write_host_report(line, facts, host::read_software(request.sysfs), checks::diagnose_host(facts, question));
  return {std::string(trim(line.view()))};
}

}  // namespace

std::string to_string(const ProbeOrder& order) {
  constexpr std::chrono::milliseconds unit{1};
  return fmt::format("{},{},{},{},{}", order.port, order.lifetime / unit, order.timeout / unit, order.name,
                     join(order.addresses, ","));
}

ProbeOrder parse_probe_order(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, ",");
  const auto number = [&](std::size_t field) {
    return field < fields.size() ? parse_number<std::uint32_t>(fields[field]).value_or(0) : 0;
  };
  if (fields.size() < 4 || number(0) == 0 || number(0) > UINT16_MAX || number(1) == 0 || number(2) == 0) {
    throw InputError("only 'ibdoctor launch' itself gives this option");
  }
  return {static_cast<std::uint16_t>(number(0)),
          std::chrono::milliseconds(number(1)),
          std::chrono::milliseconds(number(2)),
          std::string(fields[3]),
          {fields.begin() + 4, fields.end()}};
}

void run_probe(const ProbeOrder& order, const std::function<void(const std::string&)>& print) {
  const char* secret = std::getenv(kSecretVariable);
  const char* host = std::getenv(kHostVariable);
  if (secret == nullptr || *secret == '\0' || host == nullptr)
    throw InputError("the launcher did not pass the probe its secret");
  std::signal(SIGALRM, SIG_DFL);
  ::alarm(static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(order.lifetime).count()));

  Arrival arrival{printable(host)};
  std::optional<rtt::Channel> channel;
  for (Try& each : reach_back(order, secret)) {
    each.connection.host = arrival.host;
    print(std::string(kProbeMark) + rtt::to_line(arrival.connections.emplace_back(each.connection)));
    if (!channel) channel = std::move(each.channel);
  }
  if (!channel) return;
  try {
    channel->send(arrival);
    channel->send(inspect_this_host(channel->expect<Inspect>()));
    const rtt::MatrixOptions matrix = channel->expect<Measure>().matrix();
    channel->set_timeout(matrix.control.timeout);
    rtt::Rank(matrix).work(std::move(*channel));
  } catch (const rtt::Failure&) {
    // The other end has all that it wants, or knows what went wrong.
  }
}

}  // namespace fabric_inspect::launch
