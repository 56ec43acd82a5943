// What ibdmchk reads beside the unicast tables: an .mcfdbs, opensm-sl2vl.dump or an .slvl, and a file of path SLs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.hpp"
#include "model/fabric.hpp"
#include "model/switch_tables.hpp"

namespace fabric_inspect::saved {

enum class SideFile : std::uint8_t { multicast, lanes, levels };

/// By the start of the file.
std::optional<SideFile> kind_of_side_file(std::string_view head);

struct SideTables {
  struct PathLevel {
    Guid source;
    Lid destination;
    ServiceLevel level;
  };

  std::map<Guid, MulticastTable> multicast;
  std::map<Guid, LaneTables> lanes;
  std::vector<PathLevel> levels;
  std::size_t entries = 0;
  std::vector<std::string> notes;  // on files that are damaged, of which nothing is used
};

/// Throws InputError past a limit.
void read_side_tables(SideFile kind, InputFile& file, SideTables& into);
void attach_side_tables(Fabric& fabric, const SideTables& tables);

}  // namespace fabric_inspect::saved
