#include "survey/physical/register_access.hpp"

#include <algorithm>
#include <set>

#include "model/physical.hpp"

namespace fabric_inspect::survey {

namespace {

using namespace std::chrono_literals;

/// What was learnt of a device holds so long. A failure ends before the next reading of error rates is due.
constexpr Duration kKnowledgeLasts = 1h, kFailureLasts = 2min;

bool is_outer_port(const Fabric& fabric, PortRef ref) {
  const Port& port = fabric.port(ref);
  if (port.peer) return !fabric.is_internal({ref, *port.peer});
  return fabric.node(ref).is_switch();
}

PortNumbering::Links outer_links(const Fabric& fabric, NodeIndex node) {
  PortNumbering::Links links;
  for (const Port& port : fabric.nodes[node].ports) {
    if (is_outer_port(fabric, {node, port.number})) links.emplace_back(port.number, port.link);
  }
  return links;
}

}  // namespace

void RegisterAccess::use(const Fabric& fabric) {
  fabric_ = &fabric;
  std::erase_if(serials_, [&](const auto& each) { return !fabric.find(each.first.node); });
  // A device that has left may still owe an answer, but not for as long as this.
  std::erase_if(devices_, [&](const auto& each) {
    const auto is_old = [&](const auto& device) {
      return scheduler_.clock().now() - device.second->since > 24 * kKnowledgeLasts;
    };
    return !fabric.find(each.first) && std::ranges::all_of(each.second, is_old);
  });
}

const Node* RegisterAccess::node(NodeId id) const {
  const std::optional<NodeIndex> index = fabric_->find(id);
  return index ? &fabric_->nodes[*index] : nullptr;
}

RegisterAccess::Device& RegisterAccess::device_at(const SlowTarget& target) {
  std::unique_ptr<Device>& device = devices_[target.node][target.port_guid];
  const std::optional<Unknown> failure = device ? device->port_failure() : std::nullopt;
  const Duration lasts = failure && is_lack(failure->cause) ? kFailureLasts : kKnowledgeLasts;
  if (!device || device->was_reset || scheduler_.clock().now() - device->since > lasts)
    device = std::make_unique<Device>(scheduler_, target);
  device->registers.move_to(target.lid);
  return *device;
}

void RegisterAccess::open(const SlowTarget& target, std::function<void(Device&)> handler) {
  Device& device = device_at(target);
  device.registers.learn_capability([&device, handler = std::move(handler)] { handler(device); });
}

void RegisterAccess::open_port(const SlowTarget& target,
                               std::function<void(Device&, const PortNumbering::Confirmed&)> handler) {
  const PortKey key{target.node, target.port};
  const auto confirm = [this, key, handler = std::move(handler)](Device& device) {
    if (const auto failure = device.port_failure()) return handler(device, *failure);
    const std::optional<PortRef> port = fabric_->find_port(key);
    if (!port) return handler(device, Unknown{Cause::link_dropped});
    device.numbering.confirm(key.port, fabric_->port(*port).link,
                             [&device, handler](const auto& confirmed) { handler(device, confirmed); });
  };
  open(target, [this, key, confirm](Device& device) {
    const std::optional<NodeIndex> index = fabric_->find(key.node);
    if (!index || device.port_failure() || device.numbering.is_established()) return confirm(device);
    if (!fabric_->nodes[*index].is_switch()) {
      device.numbering.establish_for_adapter(key.port);
      return confirm(device);
    }
    scheduler_.prefer(key.node);
    device.numbering.establish_for_switch(outer_links(*fabric_, *index), [&device, confirm] { confirm(device); });
  });
}

void RegisterAccess::forget(NodeId node) {
  if (!devices_.contains(node)) return;
  for (auto& [guid, device] : devices_.at(node)) device->was_reset = true;
}

bool RegisterAccess::announces_registers(NodeId node) const {
  return devices_.contains(node) && std::ranges::any_of(devices_.at(node), [](const auto& each) {
           return each.second->registers.announces_registers();
         });
}

SlowResult RegisterAccess::result_of(Gauges gauges, const RegisterAnswers& answers) const {
  if (gauges.empty())
    return failure({answers.cause(), answers.lack() ? "" : "not supported by the device's firmware"}, false);
  const Instant now = scheduler_.clock().now();
  gauges.read_at = scheduler_.clock().time_of(now);
  return {.gauges = {std::move(gauges), answers.lack()}, .at = now};
}

SlowResult RegisterAccess::failure(Unknown why, bool holds_for_device) const {
  return {.gauges = std::move(why), .at = scheduler_.clock().now(), .holds_for_device = holds_for_device};
}

void RegisterAccess::note_serial(PortKey port, std::string_view serial) { serials_[port] = cable_serial(serial); }

std::string_view RegisterAccess::serial_at(PortKey port) const {
  const auto found = serials_.find(port);
  return found != serials_.end() ? std::string_view(found->second) : "";
}

/// Ends that differ prove nothing, since transceivers and some cables have a serial for each. A port that gives the
/// serial of the cable in another port of the same node does.
std::vector<PortNumber> RegisterAccess::misnumbered_ports(NodeId id) const {
  const Node* own = node(id);
  if (own == nullptr || own->ports.size() < 2) return {};
  std::map<PortNumber, std::string_view> far_serials;
  std::set<std::string_view> cables;
  for (const Port& port : own->ports) {
    const std::string_view far = port.peer ? serial_at(fabric_->key(*port.peer)) : "";
    if (!far.empty()) cables.insert(far_serials[port.number] = far);
  }
  std::vector<PortNumber> wrong;
  std::size_t right = 0;
  for (const auto& [port, far] : far_serials) {
    const std::string_view near = serial_at({id, port});
    if (near == far) ++right;
    if (near != far && cables.contains(near)) wrong.push_back(port);
  }
  if (wrong.size() < 2 || wrong.size() <= right) return wrong;
  wrong.clear();
  for (const Port& port : own->ports) wrong.push_back(port.number);
  return wrong;
}

bool RegisterReader::applies(const Fabric& fabric, PortRef place) const {
  return !fabric.node(place).is_inside_a_switch() && (place.port == 0 || is_outer_port(fabric, place));
}

}  // namespace fabric_inspect::survey
