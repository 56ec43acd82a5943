#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "launch/rung_faults.hpp"

namespace fabric_inspect::launch {

namespace {

const Interface* interface_with(const std::string& address, const std::vector<Interface>& interfaces) {
  const auto found = std::ranges::find(interfaces, address, &Interface::address);
  return found == interfaces.end() ? nullptr : &*found;
}

checks::Fault name_fault(const Connection& by_name, const std::string& name, const std::vector<Interface>& interfaces,
                         std::uint16_t port) {
  if (!by_name.address) {
    return {.summary = "cannot find the name " + name,
            .evidence = *by_name.error,
            .remedy = fmt::format("put {} in /etc/hosts or the DNS of every host", name)};
  }
  const std::string& address = *by_name.address;
  if (interface_with(address, interfaces) == nullptr) {
    return {.summary = fmt::format("cannot reach {}, whose name leads elsewhere", name),
            .evidence =
                fmt::format("there {} is {}, {}: {}", name, address,
                            is_loopback_address(address) ? "a loopback address" : "which is no address of this host",
                            *by_name.error),
            .remedy = fmt::format("mend the entry for {} in /etc/hosts or the DNS there", name)};
  }
  return {.summary = fmt::format("cannot reach {} over TCP", name),
          .evidence =
              fmt::format("by name, on {}, port {}: {}", describe_address(address, interfaces), port, *by_name.error),
          .remedy = is_loopback_address(address) && address.ends_with(".1")
                        ? fmt::format("take {} off the loopback line of /etc/hosts there", name)
                        : "launchers and MPI listen on ports of their own choice: let the firewall pass all TCP "
                          "between the hosts, and check the route"};
}

void add_faults_of(const ProbedHost& host, const std::string& name, const std::vector<Interface>& interfaces,
                   std::uint16_t port, checks::Faults& faults) {
  const auto add = [&](checks::Severity severity, checks::Fault fault) {
    fault.severity = severity;
    fault.kind = {.many = "hosts " + fault.summary, .has_one_cause = true};
    fault.summary = host.name + " " + fault.summary;
    fault.place = {.name = host.name, .host = host.name};
    faults.push_back(std::move(fault));
  };
  const auto by_name = std::ranges::find(host.connections, true, &Connection::is_by_name);
  if (by_name == host.connections.end()) return;
  std::vector<std::string> open, closed, errors;
  for (const Connection& each : host.connections) {
    if (each.is_by_name || !each.address) continue;
    (each.error ? closed : open).push_back(describe_address(*each.address, interfaces));
    if (each.error) errors.push_back(*each.error);
  }
  sort_unique(errors);
  if (by_name->error) {
    checks::Fault fault = name_fault(*by_name, name, interfaces, port);
    if (!open.empty()) fault.evidence += "; it gets through on " + join(open);
    if (open.empty() && !closed.empty()) fault.evidence += "; nor does it get through on " + join(closed);
    add(checks::Severity::error, std::move(fault));
  } else if (!closed.empty()) {
    add(checks::Severity::note,
        {.summary = fmt::format("cannot reach {} on {}", name, join(closed)),
         .evidence = fmt::format("{}; its name leads to {}, which works", join(errors),
                                 describe_address(by_name->address.value_or(""), interfaces)),
         .remedy = "nothing, unless a job hangs at its start: then name an interface that works, in NCCL_SOCKET_IFNAME "
                   "or Open MPI's oob_tcp_if_include and btl_tcp_if_include"});
  }
}

}  // namespace

std::string describe_address(const std::string& address, const std::vector<Interface>& interfaces) {
  const Interface* own = interface_with(address, interfaces);
  return own != nullptr ? fmt::format("{} ({})", own->name, address) : address;
}

checks::Faults reach_faults(const Attempt& attempt, const std::string& name, const std::vector<Interface>& interfaces) {
  checks::Faults faults;
  for (const ProbedHost& host : attempt.hosts) add_faults_of(host, name, interfaces, attempt.port, faults);
  return faults;
}

}  // namespace fabric_inspect::launch
