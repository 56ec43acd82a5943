#include "saved/file_kind.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/lines.hpp"
#include "base/text.hpp"
#include "saved/ibdiagnet/run_header.hpp"
#include "saved/ibdiagnet/sections.hpp"
#include "saved/ibnetdiscover/dump_line.hpp"
#include "saved/tables/side_tables.hpp"

namespace fabric_inspect::saved {

namespace {

/// A shell's prompt and a subnet list start with a brace too.
bool starts_as_json_object(std::string_view text) {
  text = trim(text);
  return text.starts_with('{') && (text.size() == 1 || trim(text.substr(1)).find_first_of("\"}") == 0);
}

struct Signature {
  FileKind kind;
  std::array<std::string_view, 3> parts;  // all on one line, in lower case
};

constexpr auto kSignatures = std::to_array<Signature>({
    {FileKind::net_dump, {"ib#", "physsta", "neighbor"}},
    {FileKind::subnet_list, {"nodeguid:", "portguid:", "pn:"}},
    {FileKind::net_dump_ext, {"#ib", "guid", "conn lid"}},
    {FileKind::tables, {"unicast lids [", "guid"}},
    {FileKind::tables, {"dump_ucast_routes:"}},
    {FileKind::port_counters, {"link_down_counter="}},
    {FileKind::nodes_info, {"fwinfo_psid="}},
    {FileKind::log, {"-i- ", "discover"}},
    {FileKind::ufm_telemetry, {"timestamp", "_guid", "port_num"}},
    {FileKind::iblinkinfo, {"==(", ")==>"}},
    {FileKind::ibqueryerrors, {"errors for "}},
    {FileKind::ibqueryerrors, {"## summary:", "nodes checked"}},
    {FileKind::perfquery, {"# port ", "counters: lid"}},
});

bool is_ibdm_cable(std::string_view line) {
  const std::vector<std::string_view> words = split(line);
  return words.size() == 5 && words[1].starts_with('-') && words[1].ends_with("->");
}

/// `before` is the last line above that holds more than dashes. Both are in lower case.
FileKind kind_of_line(std::string_view line, std::string_view before, bool is_below_port_heading) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (section_started_by(before) && (has("guid") || has("ibdiagnet_version"))) return FileKind::database;
  const DumpLine::Type type = parse_dump_line(line).type;
  if (type == DumpLine::Type::node || type == DumpLine::Type::listed_port) return FileKind::dump;
  for (const auto& [kind, parts] : kSignatures) {
    if (std::ranges::all_of(parts, has)) return kind;
  }
  const std::string_view key = trim(line.substr(0, line.find(':')));
  if (is_below_port_heading && (key == "vendor" || key == "sn")) return FileKind::cables;
  if (before.starts_with("port=") && !line.starts_with("port=") && line.find('=') < line.find(':'))
    return FileKind::port_counters;
  if (line.starts_with("running version:") || (line.starts_with("running:") && has("ibdiagnet"))) return FileKind::log;
  return is_ibdm_cable(line) ? FileKind::ibdm_plan : FileKind::unknown;
}

}  // namespace

FileKind kind_of_file(std::string_view head) {
  if (starts_as_json_object(head)) return FileKind::json;
  if (head.starts_with("SQLite format 3")) return FileKind::recording;
  if (head.substr(0, 512).find('\0') != std::string_view::npos) return FileKind::binary;

  // A terminal's log may hold the output of several programs, of which a topology counts most.
  FileKind kind = FileKind::unknown;
  std::string_view before;
  bool has_port_heading = false;
  const std::string lower = lower_case(head);
  for_each_line(lower, [&](std::string_view line, std::size_t) {
    line = trim(line);
    if (holds_topology(kind) || line.find_first_not_of("-,;\t\" ") == std::string_view::npos) return;
    const FileKind found = kind_of_line(line, std::exchange(before, line), has_port_heading);
    has_port_heading = has_port_heading || line.starts_with("port=");
    if (kind == FileKind::unknown || holds_topology(found)) kind = found;
  });
  if (kind == FileKind::unknown && kind_of_side_file(head)) return FileKind::tables;
  const bool is_unread = kind > FileKind::log;
  return is_unread && read_run_header(head).is_of_ibdiagnet ? FileKind::other_of_ibdiagnet : kind;
}

std::optional<KindAdvice> advice_on(FileKind kind) {
  constexpr std::string_view database = "give ibdiagnet2.db_csv, which lies beside it, or the whole folder";
  constexpr std::string_view folder = "give the whole folder, where it is joined with ibdiagnet2.db_csv";
  constexpr std::string_view snapshot = "give the output of 'ibwalk --json --counters', or ibdiagnet2.db_csv";
  switch (kind) {
    case FileKind::cables: return KindAdvice{"ibdiagnet's .cables", folder};
    case FileKind::net_dump_ext: return KindAdvice{"ibdiagnet's .net_dump_ext", folder};
    case FileKind::tables:
      return KindAdvice{"a dump of forwarding tables",
                        "give it with --tables, and a topology of the same moment with --from"};
    case FileKind::port_counters: return KindAdvice{"ibdiagnet's .pm", database};
    case FileKind::nodes_info: return KindAdvice{"ibdiagnet's .nodes_info", database};
    case FileKind::log: return KindAdvice{"ibdiagnet's .log", database};
    case FileKind::other_of_ibdiagnet: return KindAdvice{"one of ibdiagnet's lesser files", database};
    case FileKind::ufm_telemetry: return KindAdvice{"UFM's telemetry CSV", snapshot};
    case FileKind::iblinkinfo:
      return KindAdvice{"the output of iblinkinfo", "give the output of ibnetdiscover, or ibdiagnet2.db_csv"};
    case FileKind::ibqueryerrors: return KindAdvice{"the output of ibqueryerrors", snapshot};
    case FileKind::perfquery: return KindAdvice{"the output of perfquery", snapshot};
    case FileKind::ibdm_plan:
      return KindAdvice{"a plan in ibdm's .topo form", "give a saved fabric, or to 'ibwalk diff' a plan in CSV"};
    case FileKind::recording:
      return KindAdvice{"a database, not a saved fabric", "a recording opens with 'ibtop --replay'"};
    default: return std::nullopt;
  }
}

}  // namespace fabric_inspect::saved
