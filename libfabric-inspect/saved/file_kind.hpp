// What a file is, by its content.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fabric_inspect::saved {

enum class FileKind : std::uint8_t {
  // These hold a topology. Where several are of one run, the first is the richest.
  database,
  dump,
  net_dump,
  subnet_list,
  // These add to one.
  cables,
  net_dump_ext,
  tables,
  // These we know, and do not read.
  port_counters,
  nodes_info,
  log,
  other_of_ibdiagnet,
  ufm_telemetry,
  iblinkinfo,
  ibqueryerrors,
  perfquery,
  ibdm_plan,
  recording,

  json,
  binary,
  unknown,  // a cabling plan, or a dump after much other text, or neither
};

constexpr bool holds_topology(FileKind kind) { return kind <= FileKind::subnet_list; }

/// `head` is the start of the file.
FileKind kind_of_file(std::string_view head);

/// For a kind that is known and holds no topology that we read: what it is, and what to give instead.
struct KindAdvice {
  std::string_view what;
  std::string_view remedy;
};
std::optional<KindAdvice> advice_on(FileKind kind);

}  // namespace fabric_inspect::saved
