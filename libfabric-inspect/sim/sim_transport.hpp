#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "mad/transport.hpp"
#include "sim/subnet.hpp"

namespace fabric_inspect::sim {

/// What happens to MADs on their way. Faults are chances from 0 to 1, for each try.
struct FaultInjection {
  Duration wire{};     // there and back
  Duration service{};  // in the device, which serves one MAD at a time
  double loss = 0;
  double swallowed = 0;  // not even a time-out comes
  double late = 0;       // the answer comes after its time-out
  double repeated = 0;
  double cut_short = 0;
  double busy = 0;
  double foreign = 0;  // another attribute, under our transaction id
  std::uint64_t seed = 1;
};

/// The other Transport: a Subnet, behind something that retries as the kernel does.
class SimTransport final : public mad::Transport {
 public:
  struct Load {
    unsigned now = 0;
    unsigned peak = 0;
  };

  /// Requests in flight, of SMPs or of the other classes.
  struct Traffic {
    std::uint64_t sent = 0;
    Load in_all;
    unsigned peak_at_a_device = 0;
    std::vector<unsigned> at_device;
  };

  explicit SimTransport(Subnet& subnet, const FaultInjection& conditions = {});

  void send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) override;
  bool receive(mad::Received& into, Instant until) override;
  std::optional<Guid> local_port_guid() const override;
  bool is_limited_member() const override;

  FaultInjection injected;
  std::optional<PartitionKey> wished_partition;
  /// As after a reload of the driver: every call fails from then on.
  bool is_gone = false;
  Traffic smps;
  Traffic gmps;

 private:
  struct Event {
    enum class Kind : std::uint8_t { attempt, ending, stray };
    Kind kind = Kind::attempt;
    mad::Received received;  // the request, while it is an attempt
    mad::Destination destination;
    mad::RetryPolicy retry;  // what is left of it
    std::optional<NodeIndex> device;
  };

  using Events = std::multimap<Instant, Event>;

  void choose_partition();
  /// An entry that is in no map, and holds whatever it was left with.
  Events::node_type new_entry();
  void schedule(Events::node_type entry, Instant when);
  void attempt(Events::node_type entry);
  void answer(Events::node_type entry, const Reply& reply);
  bool happens(double chance);
  Traffic& traffic_of(const Event& event);
  void check_present() const;

  Subnet& subnet_;
  PartitionKey partition_{0xFFFF};
  std::optional<std::pair<std::uint64_t, std::optional<PartitionKey>>>
      chosen_for_;  // the subnet's revision, and the wish
  std::mt19937_64 dice_;
  Events events_;
  std::vector<Events::node_type> spare_entries_;
  Instant known_time_;            // it is at least as late as this
  std::vector<Instant> free_at_;  // by device
};

}  // namespace fabric_inspect::sim
