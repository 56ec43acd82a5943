#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/host/host_checks.hpp"

namespace fabric_inspect::checks {
namespace {

void for_each_local_port(const host::HostFacts& facts, auto visit) {
  for (const host::AdapterFacts& adapter : facts.adapters) {
    for (const host::LocalPort& port : adapter.ports) visit(adapter, port);
  }
}

std::string local_label(const host::AdapterFacts& adapter, const host::LocalPort& port) {
  return fmt::format("{} port {}", adapter.name, port.number);
}

bool is_active_infiniband(const host::LocalPort& port) {
  return port.is_on_fabric() && port.link.state == PortState::active;
}

/// Gives the faults of a fabric's check their places on the host.
Faults at_own_ports(const HostContext& context, Faults faults) {
  for (Fault& fault : faults) {
    if (!fault.at) continue;
    const Node& node = context.ports.fabric.node(*fault.at);
    const bool has_guid = raw(node.id.guid) != 0;
    fault.place = {
        .node = has_guid ? std::optional(node.id) : std::nullopt, .port = fault.at->port, .name = node.label()};
    if (!context.ports.watched)
      fault.remedy = "see with 'ibtop --local' whether it goes on; if so, reseat, clean or replace the cable";
  }
  return faults;
}

/// A port keeps its LID and its counters when its link goes down, and a spare one never had any.
bool was_in_use(const host::LocalPort& port) {
  const auto has_counted = [&](Counter counter) { return port.counters && port.counters->values[counter] > 0U; };
  return (port.is_on_fabric() && port.address.lid) || has_counted(Counter::rx_data) || has_counted(Counter::tx_data) ||
         (port.is_on_fabric() && has_counted(Counter::link_downed));
}

Fault down_local_port(const host::AdapterFacts& adapter, const host::LocalPort& port, bool is_another_up) {
  const PhysicalState state = port.link.physical_state.value_or(PhysicalState::polling);
  const bool is_training = state == PhysicalState::training || state == PhysicalState::error_recovery;
  const bool is_spare = is_another_up && !is_training && !was_in_use(port);
  const std::string_view what = is_spare        ? "not in use"
                                : is_training   ? "stuck in training"
                                : is_another_up ? "down, after having been in use"
                                                : "down, and so the host has no InfiniBand link";
  return {
      .severity = is_spare        ? Severity::note
                  : is_another_up ? Severity::warning
                                  : Severity::error,
      .summary = fmt::format("{} is {}", local_label(adapter, port), what),
      .evidence = fmt::format("its physical state is {}", word(state)),
      .remedy = is_spare ? "nothing, if it is a spare"
                : state == PhysicalState::disabled
                    ? "see that its cable is plugged in: without one, mlx5 shows the same as a port that was disabled"
                    : "reseat the cable, and see that the switch is on",
      .kind = {.many = fmt::format("ports are {}", what), .has_one_cause = true},
      .place = local_place(adapter, &port)};
}

}  // namespace

Place local_place(const host::AdapterFacts& adapter, const host::LocalPort* port) {
  return {.node = adapter.guid ? std::optional(NodeId{*adapter.guid, adapter.instance}) : std::nullopt,
          .port = port != nullptr ? std::optional(port->number) : std::nullopt,
          .name = adapter.name};
}

Faults check_host_port(const HostContext& context) {
  bool is_one_up = false;
  bool has_port_to_judge = false;
  for_each_local_port(context.facts, [&](const host::AdapterFacts&, const host::LocalPort& port) {
    is_one_up |= port.is_on_fabric() && port.link.has_link();
    has_port_to_judge |= port.is_on_fabric() || (port.carries_data() && port.link.state == PortState::active);
  });
  Faults faults;
  if (!has_port_to_judge) {
    faults.push_back({.severity = Severity::error,
                      .summary = "the host has no InfiniBand port, and no other that is active",
                      .evidence = "its adapters show only ports that are down or carry no data, or none",
                      .remedy = "see with mlxconfig that LINK_TYPE_P1 is IB, and look in dmesg"});
  }
  for_each_local_port(context.facts, [&](const host::AdapterFacts& adapter, const host::LocalPort& port) {
    // Jobs use RoCE and Omni-Path too.
    if (!port.is_on_fabric() && port.carries_data() && port.link.state == PortState::down && was_in_use(port)) {
      faults.push_back(down_local_port(adapter, port, true));
    }
    if (!port.is_on_fabric() || port.link.state == PortState::active) return;
    if (port.link.state == PortState::down) return faults.push_back(down_local_port(adapter, port, is_one_up));
    const bool is_known = port.link.state.has_value();
    faults.push_back(
        {.severity = Severity::error,
         .summary = local_label(adapter, port) + (is_known ? " is up but not active" : " does not tell its state"),
         .evidence = is_known
                         ? fmt::format("its state is {}: no subnet manager has configured it", word(*port.link.state))
                         : "cannot read " + printable(port.path) + "/state",
         .remedy =
             is_known ? "see that a subnet manager runs, and read its log" : "look in dmesg, and reset the adapter",
         .kind = {.many = is_known ? "ports are up but not active" : "ports do not tell their state",
                  .has_one_cause = true},
         .place = local_place(adapter, &port)});
  });
  return faults;
}

Faults check_host_link_layer(const HostContext& context) {
  Faults faults;
  for_each_local_port(context.facts, [&](const host::AdapterFacts& adapter, const host::LocalPort& port) {
    if (port.is_on_fabric() || port.role == host::PortRole::smi) return;
    const std::string_view what = describe(port.role);
    faults.push_back({.severity = Severity::note,
                      .summary = fmt::format("{} is {}", local_label(adapter, port), what),
                      .evidence = fmt::format("the state is {}", port.link.state ? word(*port.link.state) : "unknown"),
                      .remedy = "if jobs should not use it, name their adapters in UCX_NET_DEVICES or NCCL_IB_HCA",
                      .kind = {fmt::format("ports are {}", what)},
                      .place = local_place(adapter, &port)});
  });
  return faults;
}

Faults check_host_rate(const HostContext& context) {
  std::map<std::optional<std::string>, std::map<LinkRate, std::size_t>> by_board;
  for_each_local_port(context.facts, [&](const host::AdapterFacts& adapter, const host::LocalPort& port) {
    if (is_active_infiniband(port) && port.link.rate()) ++by_board[adapter.board_id][*port.link.rate()];
  });
  Faults faults;
  for_each_local_port(context.facts, [&](const host::AdapterFacts& adapter, const host::LocalPort& port) {
    if (!is_active_infiniband(port) || !port.link.rate()) return;
    const LinkRate rate = *port.link.rate();
    const auto& counts = by_board[adapter.board_id];
    const auto [usual, sharers] = *std::ranges::max_element(
        counts, {}, [](const auto& each) { return std::pair(each.second, data_bytes_per_second(each.first)); });
    const Speed best =
        std::ranges::max_element(counts, {}, [](const auto& each) { return each.first.speed; })->first.speed;
    const auto report = [&](Severity severity, std::string evidence) {
      faults.push_back({.severity = severity,
                        .summary = fmt::format("{} runs at {}", local_label(adapter, port), to_string(rate)),
                        .evidence = std::move(evidence),
                        .remedy = "reseat, clean or replace the cable",
                        .kind = {"ports run at " + to_string(rate)},
                        .place = local_place(adapter, &port)});
    };
    if (context.expected_rate && is_slower(rate, *context.expected_rate)) {
      report(Severity::error, "--expect asks for " + to_string(*context.expected_rate));
    } else if (counts.at(rate) == 1 && sharers > 1 && is_slower(rate, usual)) {
      report(Severity::warning, fmt::format("{} ports on boards of its kind run at {}", sharers, to_string(usual)));
    } else if (is_far_below(rate.speed, best)) {
      report(Severity::warning, fmt::format("another port on a board of its kind runs at {}", word(best)));
    } else if (rate.width == Width::x1) {
      report(Severity::warning, "cables have two or four lanes, and only one works");
    }
  });
  return faults;
}

Faults check_host_flaps(const HostContext& context) {
  return at_own_ports(context, check_link_flapping(context.ports));
}

Faults check_host_errors(const HostContext& context) { return at_own_ports(context, check_link_errors(context.ports)); }

Faults check_host_lid(const HostContext& context) {
  Faults faults;
  for_each_local_port(context.facts, [&](const host::AdapterFacts& adapter, const host::LocalPort& port) {
    if (!adapter.tells_lids || !is_active_infiniband(port) || (port.address.lid && port.address.sm_lid)) return;
    const std::string_view what = port.address.lid ? "no subnet manager" : "no LID";
    faults.push_back(
        {.severity = Severity::error,
         .summary = fmt::format("{} has {}", local_label(adapter, port), what),
         .evidence = fmt::format("it is active, but its {} is unassigned", port.address.lid ? "sm_lid" : "lid"),
         .remedy = "see that a subnet manager runs, and read its log",
         .kind = {.many = fmt::format("ports have {}", what), .has_one_cause = true},
         .place = local_place(adapter, &port)});
  });
  return faults;
}

}  // namespace fabric_inspect::checks
