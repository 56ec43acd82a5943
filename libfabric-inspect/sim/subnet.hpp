#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/clock.hpp"
#include "mad/performance.hpp"
#include "model/fabric.hpp"
#include "sim/physical_layer.hpp"
#include "sim/port_counters.hpp"
#include "sim/routing.hpp"

namespace fabric_inspect::sim {

/// What the error counters in PortCountersExtended hold.
enum class LongErrors : std::uint8_t {
  counts,
  zeros,      // while the short ones count, as on ConnectX-7 in the field
  no_counts,  // values just below 2^64
};

/// How a device departs from a healthy, current one.
struct Behaviour {
  bool is_silent = false;  // it still forwards
  bool forwards = true;
  bool is_manager_hung = false;
  std::optional<mad::Class> ignored_class;
  std::optional<mad::Attribute> ignored_attribute;
  mad::CounterSupport counters{true, true, true, true, true, true};
  std::optional<mad::Attribute> refused_counters;  // although it announces them
  LongErrors long_errors = LongErrors::counts;
  bool has_error_details = true;
  std::optional<std::uint32_t> counter_queue_pair;  // redirects the performance class there

  std::uint64_t m_key = 0;
  bool checks_m_key = true;  // else it reveals the key, as protection level 0 does
  std::uint64_t performance_key = 0;
  std::uint64_t vendor_key = 0;
};

struct Reply {
  NodeIndex node;
  mad::Mad mad;
  Instant at;  // when the device was asked
};

/// A fabric that answers real MAD bytes, sent from its origin.
class Subnet {
 public:
  Subnet(Fabric truth, Clock& clock);
  Subnet(const Subnet&) = delete;
  Subnet& operator=(const Subnet&) = delete;

  /// Nothing where the request is lost on the way or ignored. A directed route needs no destination.
  std::optional<Reply> deliver(const mad::Mad& request, const mad::Destination& destination,
                               PartitionKey partition = PartitionKey{0xFFFF});

  const Fabric& truth() const { return truth_; }
  /// For changes other than those below.
  Fabric& edit();
  /// Grows with each.
  std::uint64_t revision() const { return revision_; }
  /// For changing it.
  Behaviour& behaviour(NodeIndex node) { return behaviours_[node]; }
  const Behaviour& behaviour_of(NodeIndex node) const {
    static constexpr Behaviour usual;
    const auto found = behaviours_.find(node);
    return found == behaviours_.end() ? usual : found->second;
  }
  PortCounters& counters(PortRef port);
  Routing& routing();
  PhysicalLayer& physical() { return physical_; }
  Clock& clock() const { return clock_; }

  /// The P_Key table of an adapter's port, or of a switch: the truth's, else a full member of the default partition.
  const std::vector<PartitionKey>& partitions(PortRef port) const;

  /// Both ends count the link-down. The cable stays in place.
  void take_down(PortRef end);
  void bring_up(PortRef end);
  /// The far end of the port's cable, whether or not the link is up.
  std::optional<PortRef> cabled_peer(PortRef end) const;

  /// Runs before the first request that is delivered at or after that time.
  void at(Instant when, std::function<void()> action) { script_.emplace(when, std::move(action)); }
  /// Runs what is due, for when no request comes.
  void run_script() { catch_up(); }

  /// Requests with a wrong key or partition, each of which would raise a trap at the subnet manager.
  std::uint64_t violations = 0;

 private:
  struct Unplugged {
    PortRef peer;
    LinkEnd link;
  };

  /// Gives the time once that is done.
  Instant catch_up();
  std::optional<PortRef> follow_route(mad::Mad& mad);
  std::optional<PortRef> follow_lid(Lid lid);
  bool is_admitted(const mad::Mad& request, NodeIndex node);
  bool is_partner(PartitionKey sender, PortRef receiver);

  Fabric truth_;
  std::uint64_t revision_ = 0;
  Clock& clock_;
  PhysicalLayer physical_{*this};
  std::unordered_map<NodeIndex, Behaviour> behaviours_;  // most nodes have none of their own
  std::vector<std::vector<PortCounters>> counters_;      // by node, and from port 1
  std::optional<Routing> routing_;
  std::map<PortRef, Unplugged> unplugged_;
  std::multimap<Instant, std::function<void()>> script_;
};

}  // namespace fabric_inspect::sim
