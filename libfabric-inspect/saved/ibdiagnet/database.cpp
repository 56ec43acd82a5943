#include "saved/ibdiagnet/database.hpp"

#include "saved/ibdiagnet/topology_sections.hpp"

namespace fabric_inspect::saved {

Database::Database(InputFile& file)
    : run_(read_run_header(file.head())),
      counters_(file.name()),
      devices_(file.name()),
      physical_(file.name()),
      events_(file.name()) {
  const auto read_run_info = [&](TableRow& row, std::size_t) {
    if (!run_.time) run_.time = parse_run_time(row.cell("date"));
    if (!row.cell("args").empty()) run_.arguments = row.cell("args");
    return true;
  };
  TopologySections cabling(file.name());
  std::vector<SectionReader> readers{{"RUN_INFO", each_row(read_run_info), SectionReader::Role::once_in_a_run}};
  for (const auto& more :
       {cabling.readers(), counters_.readers(), devices_.readers(), physical_.readers(), events_.readers()}) {
    readers.insert(readers.end(), more.begin(), more.end());
  }
  read_ = read_sections(file, readers);
  topology = cabling.finish(read_, run_.time.value_or(WallTime{}));
  topology.taken_at = run_.time;
}

void Database::attach_readings(Fabric& fabric) {
  const PortFinder finder(fabric);
  counters_.attach(fabric, finder, run_);
  devices_.attach(fabric, finder, read_);
  physical_.attach(fabric, finder, run_.time.value_or(WallTime{}));
  events_.attach(fabric, finder, run_.time.value_or(WallTime{}));
  fabric.gaps.insert(fabric.gaps.end(), read_.gaps.begin(), read_.gaps.end());
  if (!run_.time) fabric.notes.emplace_back("the file does not say when it was made, so its readings are dated 1970");
  if (option_of_run(run_, "--scope") || option_of_run(run_, "--exclude_scope")) {
    fabric.gaps.emplace_back(Gap{.cause = Cause::not_in_file}).detail =
        "ibdiagnet was told to look at only a part of the fabric";
  }
}

}  // namespace fabric_inspect::saved
