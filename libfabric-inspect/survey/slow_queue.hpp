#pragma once

#include <array>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "model/reading_kinds.hpp"
#include "model/shared_lids.hpp"
#include "survey/counter_reader.hpp"
#include "survey/physical/register_access.hpp"
#include "survey/slow_reader.hpp"

namespace fabric_inspect::survey {

/// Takes slow readings side by side, and at any one node one after the other.
class SlowQueue {
 public:
  struct Answer {
    ReadingKind kind;
    PortKey place;
    std::optional<Lid> lid;  // that it was asked at; empty where it could not be asked
    SlowResult result;
  };
  using Handler = std::function<void(Answer)>;
  /// As DirectedRoutes::to(), in the fabric that is in use.
  using RouteFinder = std::function<std::optional<mad::DirectedRoute>(PortRef)>;

  /// It must outlive the scheduler's last step.
  SlowQueue(CounterReader& counters, RouteFinder route_to, Handler handler);

  /// The fabric that ask() speaks of, which must last until the next call.
  void use(const Fabric& fabric);
  /// Of the requests that still wait.
  void renew_routes();
  /// For places of one node: its ports, or port 0 for a reading of nodes. Gives how many answers will come, or have.
  std::size_t ask(ReadingKind kind, std::span<const PortRef> places);

  bool is_busy() const { return !waiting_.empty(); }
  /// Whether a device that has announced register Gets is still being read. That can take long between two answers.
  bool is_reading_registers() const;

  /// After a reset, a node may run other firmware.
  void forget(NodeId node) { registers_.forget(node); }
  /// What must replace earlier answers about the node's ports, since the serials of their cables disprove them.
  std::vector<Answer> retractions(NodeId node) const;

 private:
  struct Request {
    ReadingKind kind;
    SlowTarget target;
  };

  SlowReader& reader(ReadingKind kind) const { return *readers_[static_cast<std::size_t>(kind)]; }
  std::variant<SlowTarget, Unknown> target_of(const SlowReader& reader, PortRef place);
  std::optional<CounterTarget> target_of_node(const Node& node) const;
  void read_next(NodeId node);
  void finish(NodeId node, SlowResult result);

  RegisterAccess registers_;
  std::array<std::unique_ptr<SlowReader>, kWords<ReadingKind>.size()> readers_;
  RouteFinder route_to_;
  Handler handler_;
  const Fabric* fabric_ = nullptr;
  std::optional<SharedLids> shared_lids_;
  std::map<NodeId, std::list<Request>> waiting_;  // the first of each is being read
};

}  // namespace fabric_inspect::survey
