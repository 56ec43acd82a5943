#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mad/scheduler.hpp"
#include "mad/smp.hpp"
#include "model/fabric.hpp"
#include "survey/walk/directed_routes.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::survey {

/// The walk, as a machine that the scheduler's answers drive. A monitor keeps it, and has it look again at parts.
///
/// It works in rounds. The first finds all that answers at once. Each later one takes up what was postponed, by
/// another route where there is one.
///
///   walker.cpp           rounds and routes
///   walker_nodes.cpp     what is asked of a node
///   walker_ports.cpp     what is asked of a port, and through it
///   walker_arrivals.cpp  which node lies at the far end, when GUIDs may repeat
///   walker_result.cpp    the Fabric, and its gaps
class Walker {
 public:
  /// Starts the walk. The scheduler must not step once the walker is gone, unless it was done.
  explicit Walker(mad::Scheduler& scheduler);
  Walker(const Walker&) = delete;
  Walker& operator=(const Walker&) = delete;

  bool is_done() const { return outstanding_ == 0; }
  std::size_t nodes_found() const { return visits_.size(); }
  /// Steps the scheduler until it is done.
  void finish(const Progress& progress = {});

  /// All that is known, once it is done.
  Fabric fabric() &&;
  /// The same for a monitor, which asks after each change. It shares the ports of every node that has not changed with
  /// the walker, and so with earlier results, unless nodes have come or gone.
  Fabric shared_fabric();
  /// Grows whenever that changes.
  std::uint64_t revision() const { return revision_; }

  /// Something to read again: a port that the walk can leave by, or for port 0 the node itself.
  struct Recheck {
    Guid guid;
    PortNumber port = 0;
    bool probes = false;  // also ask who is at the far end; an adapter there is then read again too
  };

  /// Once it is done, starts it again on these parts, and on whatever new lies behind them.
  void revisit(std::vector<Recheck> parts);

 private:
  enum class Stage : std::uint8_t { wanted, asking, settled };

  struct Question {
    Stage stage = Stage::wanted;
    bool is_answered = false;
  };

  /// What the far end of a port says that it is. Twins share it.
  struct [[gnu::packed]] RemotePort {
    Guid guid;
    PortNumber port;
    friend bool operator==(RemotePort a, RemotePort b) { return a.guid == b.guid && a.port == b.port; }
  };

  /// A port that the walk can leave by: a switch's, or the local one.
  struct Exit {
    Stage stage = Stage::wanted;
    std::uint8_t rechecks = 0;
    std::optional<Cause> failure;
    std::optional<RemotePort> sight;
  };

  /// A probe from a port reached a switch, which may be one that we know.
  struct Arrival {
    PortRef from;
    mad::NodeInfo info;
  };

  /// The walk's notes on a node. Until the end, each port of an adapter is a node of its own.
  struct Visit {
    mad::NodeInfo info;
    mad::DirectedRoute route;
    Question description;
    Question address;  // PortInfo of a switch's port 0, or of an adapter's port
    Question switch_info;
    std::optional<SubnetManager> manager;
    std::vector<Exit> exits;      // parallel to the node's ports; none for an adapter but the local one
    std::vector<Arrival> parked;  // until the port that they came in by is settled
    std::size_t next_exit = 0;
    std::uint8_t ports_being_read = 0;
    std::uint8_t failed_rounds = 0;
    bool has_failed = false;      // in this round
    bool has_progressed = false;  // in this round
    bool is_stalled = false;      // silent, so nothing more is asked in this round
    bool is_dormant = false;      // what it left undone waits until somebody asks for it
    bool is_rechecked = false;
    bool is_protected = false;  // by an M_Key
    std::optional<bool> answers_fdr10;
  };

  // walker.cpp
  template <class Handle>
  void ask(NodeIndex device, const mad::Request& request, mad::Expect expect, Handle handle);
  void on_local_node(const mad::Answer& answer);
  void note_outcome(NodeIndex index, const mad::Answer& answer);
  void on_round_end();
  bool start_round();
  bool has_work(NodeIndex index) const;
  void resume(NodeIndex index, const mad::DirectedRoute& route, const std::vector<PortRef>& exits);
  void blame_route(NodeIndex index, DirectedRoutes::Hints& hints) const;
  void wind_up();
  void drop_unreachable();
  void keep_visits(std::span<const NodeIndex> order);

  // walker_nodes.cpp
  NodeIndex add_node(const mad::NodeInfo& info, const mad::DirectedRoute& route);
  void advance(NodeIndex index);
  void ask_again(NodeIndex index);
  template <class Use>
  void ask_question(NodeIndex index, Question Visit::*question, mad::Request request, Use use);
  void on_address(NodeIndex index, mad::Bytes port_info);
  void ask_manager(NodeIndex index, PortNumber port);
  void store_link(PortRef ref, mad::Bytes port_info, std::function<void()> then);

  // walker_ports.cpp
  Exit& exit(PortRef ref);
  const Exit& exit(PortRef ref) const;
  mad::Request port_info_request(PortRef ref, const mad::DirectedRoute& route) const;
  void explore_next(NodeIndex index);
  bool explore_by_return_trip(PortRef ref);
  void read_port(PortRef ref);
  void on_port_read(PortRef ref, mad::Bytes port_info);
  void probe(PortRef ref);
  void on_probe_failed(PortRef ref, const mad::Answer& answer);
  void settle(PortRef ref, std::optional<Cause> failure = std::nullopt);
  void postpone(PortRef ref, Cause cause);
  void look_again(PortRef ref);

  // walker_arrivals.cpp
  void on_sight(PortRef from, const mad::NodeInfo& info);
  void arrive(const Arrival& arrival);
  void arrive_at_own_port(const Arrival& arrival);
  void arrive_at_new_node(const Arrival& arrival);
  void release_parked(PortRef ref);
  void note_changed_link();
  void connect(PortRef a, PortRef b);
  void disconnect(PortRef ref);
  bool accept_parked();
  bool recheck_twin_adapters();
  RemotePort sight_of(PortRef ref) const { return {visits_[ref.node].info.guid, ref.port}; }

  // walker_result.cpp
  Fabric result_of(Fabric fabric) const;
  void add_gaps(NodeIndex index, Fabric& fabric) const;
  void blame_keys(Fabric& fabric) const;

  /// Stores a fact, and notes whether it is news.
  template <class T>
  void update(T& fact, const std::type_identity_t<T>& value) {
    if (fact == value) return;
    fact = value;
    ++revision_;
  }

  void update_link(PortRef ref, const LinkEnd& link) {
    if (fabric_.port(ref).link != link) update(editable_.port(ref).link, link);
  }

  mad::Scheduler& scheduler_;
  Fabric editable_;  // only for changes: even to read a port through it ends its sharing
  const Fabric& fabric_ = editable_;
  std::vector<Visit> visits_;  // parallel to fabric_.nodes
  std::multimap<Guid, NodeIndex> switches_;
  DirectedRoutes::Hints hints_;
  std::optional<DirectedRoutes> routes_;  // without hints; empty once a link has changed
  bool have_links_changed_ = false;       // since it was last done
  std::size_t outstanding_ = 0;
  std::size_t port_total_ = 0;
  std::uint64_t revision_ = 0;
  unsigned rounds_ = 0;
  int return_trip_credit_ = 0;  // successes less failures
};

template <class Handle>
void Walker::ask(NodeIndex device, const mad::Request& request, mad::Expect expect, Handle handle) {
  ++outstanding_;
  const auto on_answer = [this, handle = std::move(handle)](const mad::Answer& answer) {
    handle(answer);
    if (--outstanding_ == 0) on_round_end();
  };
  scheduler_.ask(device < fabric_.nodes.size() ? fabric_.nodes[device].id : NodeId{}, request, on_answer, expect);
}

/// Whether two answers can come from one node.
bool is_same_node(const mad::NodeInfo& a, const mad::NodeInfo& b);

}  // namespace fabric_inspect::survey
