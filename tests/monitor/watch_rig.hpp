#pragma once

#include <map>
#include <memory>
#include <stdexcept>

#include "mad/keys.hpp"
#include "monitor/frame.hpp"
#include "monitor/live/fabric_sampler.hpp"
#include "support/sim_rig.hpp"
#include "support/virtual_clock.hpp"

namespace fabric_inspect::test {

/// Nine hosts, three on each of three leaves, under two spines, all of eight ports. Host 0 is the origin and runs the
/// master subnet manager; host 8 runs the standby. Leaves have their hosts on ports 1 to 3, and spines on 4 and 5.
Fabric small_tree();
inline constexpr NodeIndex kFirstLeaf = 9, kFirstSpine = 12;

/// The sweep engine on a simulated subnet, driven as a Monitor drives it. Ports go by their places in the truth.
class WatchRig {
 public:
  explicit WatchRig(Fabric truth = small_tree());

  /// Walks, and takes the first sweep. Settings of `watch` count until then.
  void start();
  /// Rests until the next sweep is due, and takes it.
  const monitor::Frame& next();
  /// The seconds that passed until a frame met the condition; a day where none did within `limit`.
  double seconds_until(const std::function<bool()>& condition, Duration limit = std::chrono::minutes(3));
  void run_for(Duration span);

  const monitor::Sweep& sweep() const { return *last_; }
  const monitor::Frame& frame() const { return frame_; }
  const Fabric& seen() const { return last_->topology->fabric; }
  std::optional<monitor::Slot> slot(PortRef ref) const;
  monitor::Sample sample(PortRef ref) const { return last_->samples[slot(ref).value()]; }
  const Port& port(PortRef ref) const { return last_->topology->port(slot(ref).value()); }
  std::optional<float> tx_rate(PortRef ref) const {
    if (slot(ref).value() >= frame_.loads.size()) throw std::out_of_range("there is no frame of this sweep");
    return frame_.loads[slot(ref).value()].tx_bytes_per_second;
  }
  const monitor::SlowSample& slow(PortRef ref) const { return last_->slow[subnet.truth().key(ref)]; }
  const Reading<Firmware>& firmware_of(PortRef ref) const { return slow({ref.node, 0}).firmware; }
  std::optional<Duration> uptime(PortRef ref) const {
    return last_->uptime(seen().find(subnet.truth().node(ref).id).value());
  }
  int stale_ports() const;
  /// How far an error counter rose in the last frame.
  std::uint64_t rise(PortRef ref, Counter counter) const;
  /// Whether all was read, and the topology is the subnet's.
  bool knows_the_truth() const;

  void send(PortRef from, double bytes_per_second);
  void set(PortRef ref, Counter counter, double total) { subnet.counters(ref).set(counter, total, clock.now()); }
  void after(Duration delay, std::function<void()> action) { subnet.at(clock.now() + delay, std::move(action)); }

  /// Its links drop and its counters clear. It returns without a LID, and gets one two seconds later.
  void reboot(NodeIndex node, Duration downtime);
  /// The standby becomes the master, and hands out LIDs from `first` on.
  void fail_over(Lid first);
  void set_link_rate(PortRef end, LinkRate rate);

  VirtualClock clock;
  sim::Subnet subnet;
  monitor::MonitorOptions watch;
  Duration interval = std::chrono::seconds(1);
  sim::FaultInjection injected = kNoFaults;
  std::optional<PartitionKey> partition;
  std::shared_ptr<const mad::Keys> keys;
  bool has_driver = true;

  std::function<void(const mad::Request&)> on_request;
  std::uint64_t smps = 0;
  std::uint64_t gmps = 0;
  unsigned open_transports = 0;
  sim::SimTransport* transport = nullptr;  // while one is open

 private:
  class Tap;

  std::unique_ptr<monitor::Sampler> sampler_;
  std::shared_ptr<const monitor::Sweep> last_;
  monitor::Frame frame_;
  unsigned lid_epoch_ = 0;
};

}  // namespace fabric_inspect::test
