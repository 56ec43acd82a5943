#include "sim/subnet.hpp"

#include <algorithm>

#include "model/partition.hpp"
#include "sim/agents.hpp"

namespace fabric_inspect::sim {
namespace {

/// The product sends none, but infiniband-diags does.
constexpr auto kLidRoutedSmp = static_cast<mad::Class>(0x01);

mad::Class class_of(const mad::Mad& mad) {
  const auto mgmt_class = mad::get<mad::Class>(mad, mad::header::kClass);
  return mgmt_class == kLidRoutedSmp ? mad::Class::directed_smp : mgmt_class;
}

}  // namespace

Subnet::Subnet(Fabric truth, Clock& clock) : truth_(std::move(truth)), clock_(clock) {}

Fabric& Subnet::edit() {
  routing_.reset();
  ++revision_;
  return truth_;
}

PortCounters& Subnet::counters(PortRef port) {
  if (port.node >= counters_.size()) counters_.resize(truth_.nodes.size());
  std::vector<PortCounters>& meters = counters_[port.node];
  if (port.port > meters.size()) meters.resize(std::max(port.port, truth_.node(port).ports.back().number));
  return meters.at(port.port - 1);
}

Routing& Subnet::routing() { return routing_ ? *routing_ : routing_.emplace(truth_); }

const std::vector<PartitionKey>& Subnet::partitions(PortRef port) const {
  static const std::vector usual{PartitionKey{0xFFFF}};
  const Node& node = truth_.node(port);
  const auto& table = (node.is_switch() ? node.ports.front() : truth_.port(port)).extras->partitions;
  return table ? *table : usual;
}

void Subnet::take_down(PortRef end) {
  const std::optional<PortRef> other = truth_.port(end).peer;
  if (!other) return;
  for (const auto& [here, there] : {std::pair(end, *other), std::pair(*other, end)}) {
    Port& port = edit().port(here);
    if (!port.peer) continue;  // a loopback plug
    unplugged_[here] = {there, port.link};
    port.peer.reset();
    port.link.change([](LinkEnd& link) {
      link.state = PortState::down;
      link.physical_state = PhysicalState::polling;
      link.width.reset();
      link.speed.reset();
      link.mtu.reset();
      link.data_lanes.reset();
    });
    counters(here).add(Counter::link_downed, 1, clock_.now());
  }
}

void Subnet::bring_up(PortRef end) {
  const auto unplugged = unplugged_.extract(end);
  if (!unplugged) return;
  edit().port(end).link = unplugged.mapped().link;
  truth_.port(end).peer = unplugged.mapped().peer;
  bring_up(unplugged.mapped().peer);
}

std::optional<PortRef> Subnet::cabled_peer(PortRef end) const {
  if (const auto unplugged = unplugged_.find(end); unplugged != unplugged_.end()) return unplugged->second.peer;
  const Port* port = truth_.node(end).find_port(end.port);
  return port != nullptr ? port->peer : std::nullopt;
}

Instant Subnet::catch_up() {
  Instant now = clock_.now();
  for (; !script_.empty() && script_.begin()->first <= now; now = clock_.now())
    script_.extract(script_.begin()).mapped()();
  return now;
}

std::optional<PortRef> Subnet::follow_route(mad::Mad& mad) {
  const auto hops = mad::get<unsigned>(mad, mad::header::kHopCount);
  if (hops > mad::DirectedRoute::kMostHops) return std::nullopt;
  PortRef at = *truth_.origin;
  for (unsigned hop = 1; hop <= hops; ++hop) {
    const Node& node = truth_.node(at);
    const Port* exit = node.find_port(mad[mad::header::kInitialPath + hop]);
    if (exit == nullptr || !exit->peer || !exit->link->is_up()) return std::nullopt;
    const bool may_leave = node.is_switch() ? behaviour_of(at.node).forwards : hop == 1 && exit->number == at.port;
    if (!may_leave) return std::nullopt;
    at = *exit->peer;
    mad[mad::header::kReturnPath + hop] = at.port;
  }
  return at;
}

std::optional<PortRef> Subnet::follow_lid(Lid lid) {
  const auto owner = routing().owner(lid);
  if (!owner || routing().leads_to(*truth_.origin, lid)) return owner;
  // The planes of one port share its LID.
  for (const Port& plane : truth_.node(*owner).ports) {
    const PortRef ref{owner->node, plane.number};
    if (plane.address->lid == lid && routing().connects(*truth_.origin, ref)) return ref;
  }
  return std::nullopt;
}

bool Subnet::is_partner(PartitionKey sender, PortRef receiver) {
  const auto matches = [&](PartitionKey own) {
    return partition_of(own) == partition_of(sender) && (is_full_member(own) || is_full_member(sender));
  };
  if (receiver == truth_.origin || std::ranges::any_of(partitions(receiver), matches)) return true;
  ++violations;
  return false;
}

bool Subnet::is_admitted(const mad::Mad& request, NodeIndex node) {
  const Behaviour& device = behaviour_of(node);
  const mad::Attribute attribute{class_of(request), mad::get<std::uint16_t>(request, mad::header::kAttribute)};
  if (device.is_silent || device.ignored_class == attribute.mgmt_class || device.ignored_attribute == attribute) {
    return false;
  }
  std::uint64_t key = device.checks_m_key ? device.m_key : 0;
  if (attribute.mgmt_class == mad::Class::performance) key = device.performance_key;
  if (attribute.mgmt_class == mad::Class::vendor) key = device.vendor_key;
  if (attribute.mgmt_class == mad::Class::subnet_admin) key = 0;
  const bool is_refused = key != 0 && key != mad::get(request, mad::header::kKey);
  violations += is_refused ? 1 : 0;
  return !is_refused;
}

std::optional<Reply> Subnet::deliver(const mad::Mad& request, const mad::Destination& destination,
                                     PartitionKey partition) {
  std::optional<Reply> reply = Reply{.mad = request, .at = catch_up()};
  mad::Mad& answer = reply->mad;
  const bool is_directed = mad::get<mad::Class>(request, mad::header::kClass) == mad::Class::directed_smp;
  const auto entry = is_directed ? follow_route(answer) : follow_lid(destination.lid);
  const mad::Class mgmt_class = class_of(request);
  if (!entry || (mgmt_class != mad::Class::directed_smp && !is_partner(partition, *entry))) return std::nullopt;
  insist_on_harmless(*this, request, *entry);
  if (!is_admitted(request, entry->node)) return std::nullopt;

  const Question question{*entry,
                          mad::get<std::uint16_t>(request, mad::header::kAttribute),
                          mad::get<std::uint32_t>(request, mad::header::kModifier),
                          mad::get<PortNumber>(request, mad::header::kPortSelect),
                          destination.queue_pair,
                          mad::Bytes(request).subspan(mad::attribute_offset(mgmt_class)),
                          reply->at};
  mad::MutableBytes data = mad::MutableBytes(answer).subspan(mad::attribute_offset(mgmt_class));
  if (mgmt_class == mad::Class::directed_smp) data = data.first(64);
  std::fill(data.begin(), data.end(), std::uint8_t{0});

  Status status;
  if (mgmt_class == mad::Class::directed_smp) {
    status = answer_smp(*this, question, data);
  } else if (mgmt_class == mad::Class::performance) {
    status = answer_performance(*this, question, data);
  } else if (mgmt_class == mad::Class::subnet_admin) {
    status = answer_subnet_admin(*this, question, data);
  } else if (mgmt_class == mad::Class::vendor) {
    status = answer_vendor(*this, question, data);
  }
  if (!status) return std::nullopt;
  mad::put(answer, mad::header::kMethod, mad::kGetResponse);
  mad::put(answer, mad::header::kStatus, *status | (is_directed ? mad::status::kDirection : 0));
  reply->node = entry->node;
  return reply;
}

}  // namespace fabric_inspect::sim
