// The one place where tiers are inferred.
#pragma once

#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::topology {

struct Tiers {
  /// By node index: 1 for a leaf, 2 for a spine, and so on; 0 for what is no switch.
  std::vector<unsigned> of;
  /// The highest tier.
  unsigned height = 0;
  /// False for a torus, mesh, hypercube or dragonfly. All of its switches are leaves, whichever hosts are on.
  bool is_tree = true;
  /// Of a dragonfly+, in which cables between spines join groups of two tiers.
  bool has_global_links = false;

  bool is_leaf(NodeIndex node) const { return of[node] == 1; }
};

/// From the cables alone, never from names. A leaf without hosts is still a leaf, and a spine with a few hosts is still
/// a spine. Cables may join switches of one tier: in a chain, every switch with hosts is a leaf.
Tiers infer_tiers(const Fabric& fabric);

/// Those of the given nodes, for the fabric that keep_nodes() or narrow() leaves. A small part seldom shows its tiers.
Tiers keep_tiers(const Tiers& tiers, const std::vector<NodeIndex>& kept);

/// "leaf", "spine", "core", "tier 4".
std::string tier_name(unsigned tier);

}  // namespace fabric_inspect::topology
