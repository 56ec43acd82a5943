#include "monitor/watch_rig.hpp"

#include "base/error.hpp"

namespace fabric_inspect::test {

using namespace std::chrono_literals;

Fabric small_tree() {
  sim::Product small = sim::kQuantum;
  small.ports = 8;
  sim::Builder builder;
  for (NodeIndex host = 0; host < kFirstLeaf; ++host)
    builder.add(sim::kConnectX6, "n" + std::to_string(host) + " mlx5_0");
  for (const char* name : {"leaf0", "leaf1", "leaf2", "spine0", "spine1"}) builder.add(small, name);
  for (NodeIndex host = 0; host < kFirstLeaf; ++host) builder.cable(host, kFirstLeaf + host / 3);
  for (NodeIndex leaf = kFirstLeaf; leaf < kFirstSpine; ++leaf) {
    for (const NodeIndex spine : {kFirstSpine, kFirstSpine + 1}) builder.cable(leaf, spine);
  }
  builder.add_manager({0, 1}, ManagerState::master, 15);
  builder.add_manager({8, 1}, ManagerState::standby, 14);
  return builder.finish({0, 1});
}

/// Counts what passes, and keeps the simulated transport in step with the rig's settings.
class WatchRig::Tap final : public mad::Transport {
 public:
  explicit Tap(WatchRig& rig) : rig_(rig), inner_(rig.subnet, rig.injected) {
    inner_.wished_partition = rig.partition;
    rig_.transport = &inner_;
    ++rig_.open_transports;
  }
  ~Tap() override {
    rig_.transport = nullptr;
    --rig_.open_transports;
  }

  void send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) override {
    ++(request.is_smp() ? rig_.smps : rig_.gmps);
    if (rig_.on_request) rig_.on_request(request);
    updated().send(request, transaction, retry);
  }
  bool receive(mad::Received& into, Instant until) override { return updated().receive(into, until); }
  std::optional<Guid> local_port_guid() const override { return inner_.local_port_guid(); }
  bool is_limited_member() const override { return inner_.is_limited_member(); }

 private:
  sim::SimTransport& updated() {
    inner_.injected = rig_.injected;
    inner_.is_gone |= !rig_.has_driver;
    return inner_;
  }

  WatchRig& rig_;
  sim::SimTransport inner_;
};

WatchRig::WatchRig(Fabric truth) : subnet(std::move(truth), clock) {
  watch.keys = [this] { return keys; };
  watch.connect = [this] {
    if (!has_driver) throw AccessError("the driver is not loaded", "load it");
    ++injected.seed;
    return std::make_unique<Tap>(*this);
  };
}

void WatchRig::start() {
  sampler_ = monitor::fabric_sampler(watch, clock);
  sampler_->start({}, {});
  last_ = sampler_->sweep(interval * 3 / 4, {});
}

const monitor::Frame& WatchRig::next() {
  if (!sampler_) start();
  do {
    sampler_->rest(last_->began + interval);
  } while (clock.now() < last_->began + interval);
  subnet.run_script();
  frame_ = monitor::make_frame(last_, sampler_->sweep(interval * 3 / 4, {}));
  last_ = frame_.sweep;
  return frame_;
}

double WatchRig::seconds_until(const std::function<bool()>& condition, Duration limit) {
  for (const Instant since = clock.now(); clock.now() - since < limit;) {
    next();
    if (condition()) return to_seconds(clock.now() - since);
  }
  return to_seconds(24h);
}

void WatchRig::run_for(Duration span) {
  seconds_until([] { return false; }, span);
}

std::optional<monitor::Slot> WatchRig::slot(PortRef ref) const {
  return last_->topology->find(PortKey{subnet.truth().node(ref).id, ref.port});
}

std::uint64_t WatchRig::rise(PortRef ref, Counter counter) const {
  for (const monitor::Frame::Rise& each : frame_.rises_at(slot(ref).value())) {
    if (each.counter == counter) return each.by;
  }
  return 0;
}

int WatchRig::stale_ports() const {
  int stale = 0;
  for (monitor::Slot each = 0; each < last_->topology->size(); ++each) stale += last_->is_stale(each) ? 1 : 0;
  return stale;
}

bool WatchRig::knows_the_truth() const {
  return last_->is_complete() && inventory_of(seen()) == inventory_of(subnet.truth());
}

void WatchRig::send(PortRef from, double bytes_per_second) {
  subnet.counters(from).set_rate(Counter::tx_data, bytes_per_second / kBytesPerDataUnit, clock.now());
}

void WatchRig::reboot(NodeIndex node, Duration downtime) {
  std::vector<PortRef> ends;
  for (const Port& each : subnet.truth().nodes[node].ports) {
    if (each.peer) ends.insert(ends.end(), {PortRef{node, each.number}, *each.peer});
  }
  for (const PortRef end : ends) subnet.take_down(end);
  after(downtime, [this, node, ends] {
    for (const PortRef end : ends) subnet.bring_up(end);
    Fabric& truth = subnet.edit();
    for (const PortRef end : ends) {
      if (truth.port(end).peer) truth.port(end).link.edit().state = PortState::init;
    }
    truth.nodes[node].firmware.edit().uptime_seconds = 0;
    const std::optional<Lid> lid = truth.nodes[node].lid();
    for (Port& each : truth.nodes[node].ports) {
      each.address.edit().lid.reset();
      subnet.counters({node, each.number}).clear(clock.now());
    }
    after(2s, [this, node, lid, epoch = lid_epoch_] {
      if (epoch != lid_epoch_) return;  // a new master has seen to it
      for (Port& each : subnet.edit().nodes[node].ports) {
        each.address.edit().lid = lid;
        if (each.peer) each.link.edit().state = subnet.edit().port(*each.peer).link.edit().state = PortState::active;
      }
    });
  });
}

void WatchRig::fail_over(Lid first) {
  ++lid_epoch_;
  for (SubnetManager& manager : *subnet.edit().managers) {
    manager.state = manager.state == ManagerState::master ? ManagerState::standby : ManagerState::master;
  }
  sim::configure_subnet(subnet.edit(), first);
}

void WatchRig::set_link_rate(PortRef end, LinkRate rate) {
  for (const PortRef each : {end, subnet.truth().port(end).peer.value()}) {
    subnet.edit().port(each).link.edit().width = rate.width;
    subnet.edit().port(each).link.edit().speed = rate.speed;
  }
}

}  // namespace fabric_inspect::test
