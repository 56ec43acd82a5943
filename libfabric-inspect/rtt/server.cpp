#include "rtt/server.hpp"

#include <fmt/format.h>

#include "base/listener.hpp"
#include "base/text.hpp"
#include "rtt/handshake.hpp"
#include "rtt/socket.hpp"
#include "verbs/devices.hpp"

namespace fabric_inspect::rtt {
namespace {

constexpr std::size_t kMostWaitingCallers = 64;

}  // namespace

void serve(const ServerOptions& options, const Control& control, const Log& log) {
  Station station = this_station();
  std::vector<std::string> names;
  for (const auto& port : usable_ports(station.ports, options.ports, station.host)) {
    names.push_back(to_string(port.name));
  }
  Descriptor listener = listen_at({control.listen_address.value_or(""), control.tcp_port}, "--tcp-port").socket;
  log(fmt::format("serving {} on TCP port {} of {}, to {}; leaving after {} without a client", join(names),
                  near_address(listener).value().port, control.listen_address.value_or("every address"),
                  control.secret ? "clients with the secret" : "one client", describe_duration(options.idle)));

  Lobby lobby(std::move(listener), {Service::serve, control.secret}, control.timeout, kMostWaitingCallers, log);
  while (auto client = lobby.admit(now() + options.idle)) {
    try {
      station.ports = verbs::list_device_ports();  // links, LIDs and addresses change while it waits
      answer(*client, station, options.ports, options.allowance);
      log("served " + client->peer());
    } catch (const Failure& failure) {
      if (!control.secret) throw;
      log(fmt::format("dropped {}: {}", client->peer(), failure.what()));
    }
    if (!control.secret) return;
  }
  log(fmt::format("no client for {}: leaving", describe_duration(options.idle)));
}

}  // namespace fabric_inspect::rtt
