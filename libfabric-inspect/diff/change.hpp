// What differs between two fabrics, or between a cabling plan and a fabric.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/words.hpp"
#include "model/counters.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::diff {

/// In the order in which they are reported. The words are part of the JSON contract: add, never rename.
enum class ChangeKind : std::uint8_t {
  switch_gone,
  host_gone,
  adapter_gone,
  cable_gone,
  cable_missing,  // from a plan
  cables_swapped,
  cable_moved,
  wrong_port,   // against a plan
  cable_extra,  // to a plan
  cable_slow,   // for its plan
  link_narrower,
  link_slower,
  errors_risen,
  switch_replaced,
  adapter_replaced,
  module_replaced,
  module_moved,
  switch_new,
  host_new,
  adapter_new,
  cable_new,
  link_wider,
  link_faster,
  renamed,
  firmware_changed,
  lid_changed,
  not_seen,  // no difference, but a place where there may be one
};
constexpr auto words_of(ChangeKind) {
  return words("switch_gone", "host_gone", "adapter_gone", "cable_gone", "cable_missing", "cables_swapped",
               "cable_moved", "wrong_port", "cable_extra", "cable_slow", "link_narrower", "link_slower", "errors_risen",
               "switch_replaced", "adapter_replaced", "module_replaced", "module_moved", "switch_new", "host_new",
               "adapter_new", "cable_new", "link_wider", "link_faster", "renamed", "firmware_changed", "lid_changed",
               "not_seen");
}

/// "cable missing".
std::string title_of(ChangeKind kind);

/// What a technician does about it.
std::string_view remedy_for(ChangeKind kind);

/// A node or a port, apart from any Fabric.
struct Spot {
  std::optional<NodeId> id;  // empty where only a plan knows of it
  std::string name;
  std::optional<PortNumber> port;
  std::string label{};   // on the panel
  std::string serial{};  // of its module
};

inline Spot spot_of(const Node& node) { return {node.id, node.label()}; }
Spot spot_of(const Fabric& fabric, PortRef ref);

/// "leaf01 port 3", with the GUID in place of a factory text.
std::string to_string(const Spot& spot);

using ErrorCounts = std::vector<std::pair<Counter, std::uint64_t>>;
using ChangedValue = std::variant<std::monostate, std::string, Lid, Spot, ErrorCounts>;

struct Change {
  ChangeKind kind{};
  Spot subject;
  ChangedValue before;  // or as planned
  ChangedValue after;
  std::string summary;               // for people, after the kind
  std::vector<Spot> related;         // what else it touches: the far end, the other cable of a swap, adapters behind
  std::vector<std::string> hosts;    // that came or went with it, or were not seen
  std::vector<std::size_t> planned;  // indices of the plan's cables
};

/// By kind, then as people count.
void sort_changes(std::vector<Change>& changes);

/// Whether the fabric cannot say what is cabled to that port.
bool is_blind(const Node& node, PortNumber port);

}  // namespace fabric_inspect::diff
