// The grammar of ibdiagnet2.db_csv: START_NAME, a heading, rows, END_NAME.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.hpp"
#include "model/fabric.hpp"
#include "saved/ibdiagnet/table_row.hpp"

namespace fabric_inspect::saved {

/// The name in a line such as "START_NODES".
std::optional<std::string_view> section_started_by(std::string_view line);

/// Takes what it can from a row. False where that is nothing.
using RowReader = std::function<bool(TableRow& row, std::size_t line)>;

/// Called with a section's heading.
using SectionOpener = std::function<RowReader(const TableRow& heading)>;

SectionOpener each_row(RowReader reader);
/// For a section whose rows are each of one port.
SectionOpener each_port(std::function<void(TableRow& row, PortKey port)> reader);

struct SectionReader {
  enum class Role : std::uint8_t {
    ordinary,
    once_in_a_run,  // a second one is of another run
    hint,           // nothing is missing without it, so its damage is no gap
  };

  std::string_view name;  // one that ends in "_" stands for all that start so
  SectionOpener open;
  Role role = Role::ordinary;
  std::string_view free_text = "nodedesc";  // the column that may hold anything
};

struct SectionsRead {
  std::set<std::string_view> found;
  std::set<std::string_view> whole;  // those of which no row was lost
  std::vector<Gap> gaps;
};

/// Sections without a reader are passed over as they stream by. Throws InputError for a file of two runs.
SectionsRead read_sections(InputFile& file, std::span<const SectionReader> readers);

/// The port that a row is of.
struct PortColumns {
  explicit PortColumns(const TableRow& heading);
  std::optional<PortKey> key(TableRow& row) const;

  TableRow::Column guid;
  TableRow::Column port;
};

}  // namespace fabric_inspect::saved
