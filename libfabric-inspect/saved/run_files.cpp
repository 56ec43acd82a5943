#include "saved/run_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "saved/fabric_builder.hpp"
#include "saved/ibdiagnet/cables.hpp"
#include "saved/ibdiagnet/net_dump.hpp"
#include "saved/ibdiagnet/run_header.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "saved/limits.hpp"
#include "saved/subnet_list.hpp"

namespace fabric_inspect::saved {

namespace {

constexpr std::array kTopologyKinds{FileKind::database, FileKind::dump, FileKind::net_dump, FileKind::subnet_list};

bool have_same_links(const Fabric& a, const Fabric& b) {
  return std::ranges::equal(a.links(), b.links(),
                            [&](Link x, Link y) { return a.key(x.a) == b.key(y.a) && a.key(x.b) == b.key(y.b); });
}

bool are_of_one_run(std::optional<WallTime> a, std::optional<WallTime> b) {
  return a && b ? is_same_run(*a, *b) : !a && !b;
}

}  // namespace

void RunFiles::add(FileKind kind, InputFile& input) {
  File added{input.name(), std::string(input.base_name()), read_run_header(input.head()).time};
  switch (kind) {
    case FileKind::database: added.time = added.database.emplace(input).topology.taken_at; break;
    case FileKind::dump: added.fabric = read_ibnetdiscover(input.read_all(kLargestSavedText), input.name()); break;
    case FileKind::net_dump: added.fabric = read_net_dump(input); break;
    case FileKind::subnet_list: added.fabric = read_subnet_list(input); break;
    case FileKind::cables: added.gauges = read_cables(input); break;
    case FileKind::net_dump_ext: added.gauges = read_net_dump_ext(input); break;
    default:
      if (const auto side = kind_of_side_file(input.head()))
        return read_side_tables(*side, input, side_tables_[added.time]);
      return read_tables(input, tables_[added.time]);
  }
  keep(kind, std::move(added));
}

void RunFiles::keep(FileKind kind, File added) {
  std::optional<File>& kept = file(kind);
  if (!kept) return void(kept = std::move(added));
  // Names decide only between copies, so that a folder and its archive give the same.
  const bool has_links = added.has_links(), had_links = kept->has_links();
  if (std::tie(added.time, has_links, kept->base_name) > std::tie(kept->time, had_links, added.base_name))
    std::swap(*kept, added);
  if (kept->time != added.time) {
    pass_over(added, kept->time);
  } else if (added.has_links() && !have_same_links(kept->topology(), added.topology())) {
    rivals_[kind] = {kept->name, added.name};
  } else {
    notes_.push_back(fmt::format("passed over {}, for {}", added.base_name, kept->base_name));
  }
}

void RunFiles::pass_over(const File& file, std::optional<WallTime> own) {
  notes_.push_back(fmt::format("passed over {}, which is {}", file.base_name, describe_other_run(file.time, own)));
}

const RunFiles::File* RunFiles::richest() const {
  for (const FileKind kind : kTopologyKinds) {
    if (const auto& kept = files_[static_cast<std::size_t>(kind)]) return &*kept;
  }
  return nullptr;
}

bool RunFiles::is_of_ibdiagnet() const { return time() || (has_topology() && richest()->database); }

void RunFiles::drop_topologies() {
  for (const FileKind kind : kTopologyKinds) file(kind).reset();
}

/// Where a file has no date, only the same links show that it is of the same run.
void RunFiles::drop_other_runs() {
  File* own = nullptr;
  for (const FileKind kind : kTopologyKinds) {
    std::optional<File>& other = file(kind);
    if (!other) continue;
    if (own == nullptr) {
      own = &*other;
      if (!rivals_.contains(kind)) continue;
      throw InputError(fmt::format("{} and {} are different fabrics, and neither is dated later", rivals_[kind].first,
                                   rivals_[kind].second),
                       "give one of them");
    }
    const bool can_be_dated = (own->time && other->time) || !own->has_links();
    if (can_be_dated ? are_of_one_run(own->time, other->time) : have_same_links(own->topology(), other->topology()))
      continue;
    pass_over(*other, own->time);
    other.reset();
  }
  std::optional<File>& rates = file(FileKind::net_dump_ext);
  if (!rates || are_of_one_run(rates->time, own->time)) return;
  pass_over(*rates, own->time);
  rates.reset();
}

Fabric RunFiles::join_topologies() {
  std::vector<File*> sources;
  for (const FileKind kind : kTopologyKinds) {
    if (file(kind)) sources.push_back(&*file(kind));
  }
  const File& first = *sources.front();
  if (!first.has_links() && sources.size() == 1) {
    throw InputError(
        first.name +
            " holds no topology: it is ibdiagnet's db_csv, but is cut short or was written without the section LINKS",
        "give the whole folder of that run, or its .ibnetdiscover, .net_dump or .lst");
  }
  const auto is_whole = [](File* each) {
    return each->database ? each->database->has_whole_topology() : each->fabric->gaps.empty();
  };
  auto base = std::ranges::find_if(sources, is_whole);
  if (base == sources.end()) base = sources.begin() + (!first.has_links() ? 1 : 0);

  Fabric fabric = std::move((*base)->topology());
  for (File* other : sources) {
    if (other != *base) fill_in(fabric, other->topology());
  }
  fabric.taken_at = first.time;
  if (first.database || file(FileKind::net_dump)) {
    fabric.source = Provenance::ibdiagnet;
    report_open_ends(fabric);
  }
  return fabric;
}

void RunFiles::add_gauges(Fabric& fabric, FileKind kind, ReadingKind reading) {
  std::optional<File>& records = file(kind);
  if (!records) return;
  const std::size_t given = attach_gauges(fabric, PortFinder(fabric), reading, std::move(records->gauges.records),
                                          records->time.value_or(WallTime{}));
  fabric.gaps.insert(fabric.gaps.end(), records->gauges.gaps.begin(), records->gauges.gaps.end());
  if (given == 0 || are_of_one_run(records->time, fabric.taken_at)) return;
  notes_.push_back(fmt::format("the cable records in {} are {}", records->base_name,
                               describe_other_run(records->time, fabric.taken_at)));
}

/// Those of the run, else any that cannot be told from it by their date.
void RunFiles::add_tables(Fabric& fabric) {
  const auto is_own = [&](const auto& each) { return are_of_one_run(each.first, fabric.taken_at); };
  auto chosen = std::ranges::find_if(tables_, is_own);
  if (chosen == tables_.end())
    chosen = std::ranges::find_if(tables_, [&](const auto& each) { return !each.first || !fabric.taken_at; });
  for (auto each = tables_.begin(); each != tables_.end(); ++each) {
    if (each->second.tables.empty()) continue;
    const std::string what = "the forwarding tables in " + each->second.tables.front().file;
    const std::string when = describe_other_run(each->first, fabric.taken_at);
    if (each != chosen) {
      notes_.push_back(fmt::format("passed over {}, which are {}", what, when));
    } else if (attach_tables(fabric, each->second) == 0) {
      notes_.push_back(fmt::format("passed over {}, which are of another fabric", what));
    } else if (!is_own(*each)) {
      notes_.push_back(fmt::format("{} are {}", what, when));
    }
  }
}

Fabric RunFiles::join() {
  drop_other_runs();
  Fabric fabric = join_topologies();
  add_gauges(fabric, FileKind::net_dump_ext, ReadingKind::physical);
  if (file(FileKind::database)) file(FileKind::database)->database->attach_readings(fabric);
  add_gauges(fabric, FileKind::cables, ReadingKind::module);
  add_tables(fabric);
  for (const auto& [time, tables] : side_tables_) {
    if (are_of_one_run(time, fabric.taken_at)) attach_side_tables(fabric, tables);
  }
  std::ranges::stable_sort(fabric.gaps, {}, &Gap::at);
  fabric.notes.insert(fabric.notes.end(), notes_.begin(), notes_.end());
  return fabric;
}

}  // namespace fabric_inspect::saved
