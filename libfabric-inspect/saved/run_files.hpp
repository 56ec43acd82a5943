#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/input_file.hpp"
#include "model/fabric.hpp"
#include "saved/file_kind.hpp"
#include "saved/ibdiagnet/database.hpp"
#include "saved/ibdiagnet/gauge_records.hpp"
#include "saved/tables/saved_tables.hpp"
#include "saved/tables/side_tables.hpp"

namespace fabric_inspect::saved {

/// The files of one folder, which ibdiagnet or OpenSM wrote in one run or in several. Of each kind the latest counts.
class RunFiles {
 public:
  /// A file of a kind up to FileKind::tables. Throws InputError.
  void add(FileKind kind, InputFile& input);

  bool has_topology() const { return richest() != nullptr; }
  /// These two are of the topology.
  bool is_of_ibdiagnet() const;
  std::optional<WallTime> time() const { return has_topology() ? richest()->time : std::nullopt; }

  /// Frees them, for a run that is not wanted.
  void drop_topologies();

  /// Joins what is of the topology's run, and cable records of any. Its notes name what was passed over. The files
  /// are then used up. Throws InputError where they are of several fabrics, or none has links.
  Fabric join();

 private:
  struct File {
    std::string name;       // for errors
    std::string base_name;  // for notes
    std::optional<WallTime> time;
    std::optional<Fabric> fabric;
    std::optional<Database> database;
    GaugeFile gauges;

    bool has_links() const { return database ? database->has_links() : fabric.has_value(); }
    Fabric& topology() { return database ? database->topology : *fabric; }
  };

  const File* richest() const;
  std::optional<File>& file(FileKind kind) { return files_[static_cast<std::size_t>(kind)]; }
  void keep(FileKind kind, File added);
  void pass_over(const File& file, std::optional<WallTime> own);
  void drop_other_runs();
  Fabric join_topologies();
  void add_gauges(Fabric& fabric, FileKind kind, ReadingKind reading);
  void add_tables(Fabric& fabric);

  std::array<std::optional<File>, static_cast<std::size_t>(FileKind::tables)> files_;  // by kind
  std::map<std::optional<WallTime>, SavedTables> tables_;
  std::map<std::optional<WallTime>, SideTables> side_tables_;
  std::map<FileKind, std::pair<std::string, std::string>> rivals_;  // two fabrics, of which neither is the later
  std::vector<std::string> notes_;
};

}  // namespace fabric_inspect::saved
