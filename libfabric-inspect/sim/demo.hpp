#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "sim/clusters.hpp"
#include "sim/subnet.hpp"
#include "sim/traffic.hpp"

namespace fabric_inspect::sim {

/// A simulated cluster at work. Jobs come and go; in the demo cluster one of them also floods a storage host, a cable
/// is going bad, and a link flaps. Nothing changes state in the first few seconds, so walks are repeatable.
class Demo {
 public:
  /// The demo cluster, or a healthy fat tree of so many hosts.
  Demo(std::optional<unsigned> fat_tree_hosts, Clock& clock);

  Subnet& subnet() { return subnet_; }

  /// Any thread may ask.
  std::vector<jobs::Job> jobs(Instant now) const;

 private:
  /// Hosts that run one job after another.
  struct Slot {
    std::vector<std::string> hosts;
    std::vector<PortRef> adapters;  // host by host, and each has as many

    std::size_t rails() const { return adapters.size() / hosts.size(); }
    PortRef adapter(std::size_t host, std::size_t rail) const {
      return adapters[host % hosts.size() * rails() + rail % rails()];
    }
  };

  Demo(DemoCluster cluster, Clock& clock);
  void divide_hosts(const std::vector<std::vector<PortRef>>& hosts);
  /// How many jobs the slot has run before the present one; nothing between two jobs.
  std::optional<unsigned> turn(std::size_t slot, double seconds) const;
  void add_job_flows(std::size_t slot, double seconds, std::vector<Flow>& flows) const;
  void add_storage_flows(double seconds, std::vector<Flow>& flows) const;
  void tick();
  void plant_faults(const DemoCluster& cluster);
  void plant_physical_faults(const DemoCluster& cluster);
  void wear(PortRef cable);
  void flap(PortRef link);

  Subnet subnet_;
  Traffic traffic_;
  const Instant start_;
  std::vector<Slot> slots_;
  std::vector<PortRef> storage_;
};

}  // namespace fabric_inspect::sim
