#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "monitor/live/lasting_selection.hpp"
#include "monitor/live/monitor_options.hpp"
#include "monitor/sweep.hpp"
#include "survey/walk/walker.hpp"

namespace fabric_inspect::monitor {

/// Keeps the topology current without walking it again. Each watched port's turn comes within a minute. One that is
/// suspected is looked at at once, and one that went down or silent again and again, ever less often.
class TopologyKeeper {
 public:
  /// Starts the first walk.
  TopologyKeeper(mad::Scheduler& scheduler, const MonitorOptions& options, LastingSelection& selection);

  /// Null until the first walk is done.
  const std::shared_ptr<const Topology>& topology() const { return topology_; }

  void suspect_link(PortKey port) { suspects_.insert(port); }
  void suspect_node(NodeId node) { suspects_.insert({node, 0}); }
  /// For when they may have closed: with new keys.
  void retry_gaps();

  /// Grows with each topology that shows a new master subnet manager, or one at work on the local port.
  std::uint64_t manager_changes() const { return manager_changes_; }

  /// Call after each step of the scheduler. Throws AccessError once the local link is down, and on the first walk an
  /// InputError where the selector matches nothing.
  void tend();
  /// Whether tend() would make a new topology, which takes time in proportion to the fabric, and the rechecks that come
  /// after that can still wait.
  bool has_news_that_can_wait() const;
  /// When tend() next has work, if no answer comes before.
  Instant next_work() const;

  std::size_t nodes_found() const { return walker_.nodes_found(); }

 private:
  struct Trouble {
    Instant since;
    Instant checked;
    bool is_silence;
  };
  using Rechecks = std::vector<survey::Walker::Recheck>;

  const std::vector<PortRef>& routine() const { return all_ports_.empty() ? topology_->ports : all_ports_; }
  bool has_news() const { return walker_.is_done() && walker_.revision() != published_revision_; }
  void publish();
  void note_managers(const Fabric& now);
  void note_troubles(const Topology& now);
  void add_link(Rechecks& rechecks, PortRef end) const;
  void add_suspects(Rechecks& rechecks);
  void add_troubled(Rechecks& rechecks, Instant now);
  void add_managers(Rechecks& rechecks, Instant now);
  void add_routine(Rechecks& rechecks, Instant now);

  Clock& clock_;
  const MonitorOptions& options_;
  LastingSelection& selection_;
  survey::Walker walker_;
  std::uint64_t published_revision_ = 0;
  std::shared_ptr<const Topology> topology_;
  std::set<PortKey> suspects_;  // port 0 for a whole node
  std::map<PortKey, Trouble> troubles_;
  std::vector<PortRef> all_ports_;  // empty where the watched ones are all that need their turn
  PortKey last_in_routine_;
  double routine_owed_ = 0;  // in ports
  Instant last_routine_;
  Instant last_batch_;
  std::vector<NodeId> masters_;  // the last that were seen
  std::uint64_t manager_changes_ = 0;
  Instant managers_checked_;
};

const Address& local_address(const Fabric& fabric);

/// Throws AccessError where it is down.
void check_local_link(const LinkEnd& link);

}  // namespace fabric_inspect::monitor
