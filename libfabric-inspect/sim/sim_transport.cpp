#include "sim/sim_transport.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "mad/partition_choice.hpp"
#include "model/partition.hpp"

namespace fabric_inspect::sim {
namespace {

constexpr std::size_t kHeaderSize = 24;

}  // namespace

SimTransport::SimTransport(Subnet& subnet, const FaultInjection& conditions)
    : injected(conditions), subnet_(subnet), dice_(conditions.seed) {}

bool SimTransport::happens(double chance) {
  return chance > 0 && static_cast<double>(dice_() >> 11) * 0x1p-53 < chance;
}

SimTransport::Traffic& SimTransport::traffic_of(const Event& event) {
  return mad::get<mad::Class>(event.received.mad, mad::header::kClass) == mad::Class::directed_smp ? smps : gmps;
}

void SimTransport::check_present() const {
  if (is_gone) throw AccessError("the simulated adapter is gone", "wait for its driver");
}

std::optional<Guid> SimTransport::local_port_guid() const {
  const PortRef origin = *subnet_.truth().origin;
  const Node& node = subnet_.truth().node(origin);
  return (node.is_switch() ? node.ports.front() : subnet_.truth().port(origin)).address.port_guid;
}

bool SimTransport::is_limited_member() const { return !is_full_member(partition_); }

void SimTransport::choose_partition() {
  std::vector<std::uint16_t> table;
  for (const PartitionKey key : subnet_.partitions(*subnet_.truth().origin)) table.push_back(raw(key));
  partition_ = mad::choose_partition(table, wished_partition, "the simulated port").key;
}

void SimTransport::send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) {
  check_present();
  if (!request.is_smp()) choose_partition();
  const Event event{.received = {mad::encode(request, transaction), sizeof(mad::Mad)},
                    .destination = request.destination,
                    .retry = retry};
  Traffic& traffic = traffic_of(event);
  ++traffic.sent;
  if (happens(injected.swallowed)) return;
  traffic.in_all.peak = std::max(traffic.in_all.peak, ++traffic.in_all.now);
  attempt(event);
}

void SimTransport::attempt(Event event) {
  const Instant now = subnet_.clock().now();
  const auto reply =
      happens(injected.loss) ? std::nullopt : subnet_.deliver(event.received.mad, event.destination, partition_);
  if (reply && !happens(injected.late)) return answer(event, *reply);
  if (reply)
    events_.emplace(now + event.retry.in_all() + injected.wire,
                    Event{Event::Kind::stray, {reply->mad, sizeof(mad::Mad)}});

  if (event.retry.retries-- == 0) {
    event.kind = Event::Kind::ending;
    event.received.size = kHeaderSize;
    event.received.timed_out = true;
  }
  events_.emplace(now + event.retry.timeout, event);
}

void SimTransport::answer(Event event, const Reply& reply) {
  const std::size_t nodes = subnet_.truth().nodes.size();
  Traffic& traffic = traffic_of(event);
  // Nobody can know whom a probe for NodeInfo will meet, so no limit can hold it back.
  if (&traffic == &gmps || mad::get(reply.mad, mad::header::kAttribute) != mad::kNodeInfo.id) {
    event.device = reply.node;
    traffic.at_device.resize(nodes);
    traffic.peak_at_a_device = std::max(traffic.peak_at_a_device, ++traffic.at_device[reply.node]);
  }
  free_at_.resize(nodes);
  free_at_[reply.node] = std::max(free_at_[reply.node], subnet_.clock().now()) + injected.service;
  const Instant due = free_at_[reply.node] + injected.wire;

  event.kind = Event::Kind::ending;
  mad::Mad& mad = event.received.mad = reply.mad;
  const auto spoil_from = [&](std::size_t offset) { std::fill(mad.begin() + offset, mad.end(), 0xA5); };
  if (happens(injected.busy)) {
    mad::put(mad, mad::header::kStatus, mad::get(mad, mad::header::kStatus) | mad::status::kBusy);
    spoil_from(kHeaderSize);
  } else if (happens(injected.cut_short)) {
    spoil_from(event.received.size = kHeaderSize + dice_() % 100);
  } else if (happens(injected.foreign)) {
    mad::put(mad, mad::header::kAttribute, mad::get(mad, mad::header::kAttribute) ^ 0x03);
    spoil_from(kHeaderSize);
  }
  events_.emplace(due, event);
  if (happens(injected.repeated)) events_.emplace(due + injected.wire, Event{Event::Kind::stray, event.received});
}

bool SimTransport::receive(mad::Received& into, Instant until) {
  check_present();
  while (!events_.empty() && events_.begin()->first <= until) {
    subnet_.clock().sleep_until(events_.begin()->first);
    const auto entry = events_.extract(events_.begin());
    const Event& event = entry.mapped();
    if (event.kind == Event::Kind::attempt) {
      attempt(event);
      continue;
    }
    if (event.kind == Event::Kind::ending) --traffic_of(event).in_all.now;
    if (event.device) --traffic_of(event).at_device[*event.device];
    into = event.received;
    return true;
  }
  subnet_.clock().sleep_until(until);
  return false;
}

}  // namespace fabric_inspect::sim
