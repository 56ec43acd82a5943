#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "saved/fabric_builder.hpp"
#include "saved/ibdiagnet/gauge_records.hpp"
#include "saved/ibdiagnet/sections.hpp"

namespace fabric_inspect::saved {

/// The sections of db_csv that say what there is, and how it is cabled.
class TopologySections {
 public:
  explicit TopologySections(const std::string& file) : file_(file), builder_(file, Provenance::ibdiagnet) {}

  /// They refer to this object.
  std::vector<SectionReader> readers();

  /// Without section LINKS, it has none.
  Fabric finish(const SectionsRead& read, WallTime read_at);

 private:
  bool add_node(TableRow& row, std::size_t line);
  bool add_switch(TableRow& row);
  void add_port(TableRow& row, PortKey key);
  bool add_link(TableRow& row, std::size_t line);
  void add_label(TableRow& row, PortKey key);
  bool add_special_port(TableRow& row);
  NodeIndex mention_switch(Guid guid);

  std::string file_;
  FabricBuilder builder_;
  std::vector<std::pair<PortKey, std::string>> labels_;
  std::vector<Guid> aggregation_nodes_;
  std::set<Guid> repeated_nodes_;
};

}  // namespace fabric_inspect::saved
