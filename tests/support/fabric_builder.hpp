#pragma once

#include <string>
#include <string_view>

#include "model/fabric.hpp"

namespace fabric_inspect::test {

inline constexpr LinkRate kHdr{Width::x4, Speed::hdr};

/// Small fabrics for tests of pure functions. The Nth node added has index N - 1, GUID N << 8 and LID N.
class FabricBuilder {
 public:
  NodeIndex add_switch(const std::string& description, PortNumber ports = 40);
  NodeIndex add_adapter(const std::string& description);

  /// Cables the first free port of each.
  Link cable(NodeIndex a, NodeIndex b, LinkRate rate = kHdr);
  Link cable(PortRef a, PortRef b, LinkRate rate = kHdr);

  /// Seen from the first cabled adapter, unless `fabric.origin` is set.
  Fabric build() const;

  Fabric fabric;

 private:
  Node& add(NodeKind kind, const std::string& description);
};

/// Throws where no node has that label.
NodeIndex index_of(const Fabric& fabric, std::string_view label);

}  // namespace fabric_inspect::test
