// Forwarding tables as ibroute, dump_fts, OpenSM and ibdiagnet write them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/input_file.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::saved {

/// One switch's table, as it stands in a file.
struct SavedTable {
  struct Block {
    std::uint64_t listed = 0;       // a bit for each LID
    bool is_contradictory = false;  // it gives one LID two ports
    std::array<PortNumber, ForwardingTable::kBlockSize> exits;
  };

  Guid guid{};
  std::string file;
  std::uint16_t first_lid = 0;            // these two from the heading
  std::optional<std::uint16_t> last_lid;  // which an .fdbs lacks
  std::map<std::size_t, Block> blocks;
  std::size_t entries = 0;
  std::uint16_t highest_entry = 0;
  bool is_closed = false;  // by a count that is right
  std::string flaw;        // the first, in words that follow "the table"
};

struct SavedTables {
  std::vector<SavedTable> tables;
  std::size_t block_count = 0;
  /// The port that the entries name at each LID, where they do.
  std::unordered_map<Lid, Guid> destinations;
};

/// Adds the tables in a file, amid any other text. Throws InputError past a limit.
void read_tables(InputFile& file, SavedTables& into);

/// Gives each switch its table. What is cut short, contradictory or of another moment stays unread, behind a gap.
/// Returns how many switches got one; if none did, nothing is changed.
std::size_t attach_tables(Fabric& fabric, const SavedTables& saved);

/// For --tables: those of a file, or of the files nearest the top of a folder or archive. They replace the fabric's
/// own. Throws InputError where there are none, or none of this fabric.
void add_tables_from(const std::string& path, Fabric& fabric);

}  // namespace fabric_inspect::saved
