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
  return (node.is_switch() ? node.ports.front() : subnet_.truth().port(origin)).address->port_guid;
}

bool SimTransport::is_limited_member() const { return !is_full_member(partition_); }

void SimTransport::choose_partition() {
  const std::pair now(subnet_.revision(), wished_partition);
  if (chosen_for_ == now) return;
  std::vector<std::uint16_t> table;
  for (const PartitionKey key : subnet_.partitions(*subnet_.truth().origin)) table.push_back(raw(key));
  partition_ = mad::choose_partition(table, wished_partition, "the simulated port").key;
  chosen_for_ = now;
}

SimTransport::Events::node_type SimTransport::new_entry() {
  if (spare_entries_.empty()) return events_.extract(events_.emplace(Instant{}, Event{}));
  Events::node_type entry = std::move(spare_entries_.back());
  spare_entries_.pop_back();
  return entry;
}

void SimTransport::schedule(Events::node_type entry, Instant when) {
  entry.key() = when;
  events_.insert(events_.end(), std::move(entry));
}

void SimTransport::send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) {
  check_present();
  if (!request.is_smp()) choose_partition();
  Traffic& traffic = request.is_smp() ? smps : gmps;
  ++traffic.sent;
  if (happens(injected.swallowed)) return;
  traffic.in_all.peak = std::max(traffic.in_all.peak, ++traffic.in_all.now);
  Events::node_type entry = new_entry();
  entry.mapped() = {.received = {mad::encode(request, transaction), sizeof(mad::Mad)},
                    .destination = request.destination,
                    .retry = retry};
  attempt(std::move(entry));
}

void SimTransport::attempt(Events::node_type entry) {
  Event& event = entry.mapped();
  const auto reply =
      happens(injected.loss) ? std::nullopt : subnet_.deliver(event.received.mad, event.destination, partition_);
  if (reply && !happens(injected.late)) return answer(std::move(entry), *reply);
  const Instant now = subnet_.clock().now();
  if (reply)
    events_.emplace(now + event.retry.in_all() + injected.wire,
                    Event{Event::Kind::stray, {reply->mad, sizeof(mad::Mad)}});

  if (event.retry.retries-- == 0) {
    event.kind = Event::Kind::ending;
    event.received.size = kHeaderSize;
    event.received.timed_out = true;
  }
  const Instant due = now + event.retry.timeout;
  schedule(std::move(entry), due);
}

void SimTransport::answer(Events::node_type entry, const Reply& reply) {
  Event& event = entry.mapped();
  known_time_ = reply.at;
  const std::size_t nodes = subnet_.truth().nodes.size();
  Traffic& traffic = traffic_of(event);
  // Nobody can know whom a probe for NodeInfo will meet, so no limit can hold it back.
  if (&traffic == &gmps || mad::get(reply.mad, mad::header::kAttribute) != mad::kNodeInfo.id) {
    event.device = reply.node;
    traffic.at_device.resize(nodes);
    traffic.peak_at_a_device = std::max(traffic.peak_at_a_device, ++traffic.at_device[reply.node]);
  }
  free_at_.resize(nodes);
  free_at_[reply.node] = std::max(free_at_[reply.node], reply.at) + injected.service;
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
  schedule(std::move(entry), due);
  if (happens(injected.repeated)) events_.emplace(due + injected.wire, Event{Event::Kind::stray, event.received});
}

bool SimTransport::receive(mad::Received& into, Instant until) {
  check_present();
  while (!events_.empty() && events_.begin()->first <= until) {
    if (events_.begin()->first > known_time_) subnet_.clock().sleep_until(events_.begin()->first);
    auto entry = events_.extract(events_.begin());
    const Event& event = entry.mapped();
    if (event.kind == Event::Kind::attempt) {
      attempt(std::move(entry));
      continue;
    }
    if (event.kind == Event::Kind::ending) --traffic_of(event).in_all.now;
    if (event.device) --traffic_of(event).at_device[*event.device];
    into = event.received;
    spare_entries_.push_back(std::move(entry));
    return true;
  }
  subnet_.clock().sleep_until(until);
  return false;
}

}  // namespace fabric_inspect::sim
