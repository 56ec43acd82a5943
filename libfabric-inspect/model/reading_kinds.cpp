#include "model/reading_kinds.hpp"

#include <array>

namespace fabric_inspect {

namespace {

using namespace std::chrono_literals;
using enum ReadingInfo::Of;
using enum ReadingInfo::Lack;

constexpr std::array kDetailedCounters{Counter::rcv_errors, Counter::rcv_switch_relay_errors};

constexpr std::array kLinkDowns{Counter::link_downed};

// clang-format off
constexpr auto kReadingTable = std::to_array<ReadingInfo>({
    {"counters",         "--counters",      port, always},
    {"FEC counters",     "--counters",      port, never,            1min},
    {"error details",    "--error-details", port, never,            1min, kDetailedCounters},
    {"firmware",         "--firmware",      node, unless_by_design, 10min},
    {"forwarding table", "--routes",        node, unless_by_design},
    {"partition table",  "--routes",        port, unless_by_design},
    {"module data",      kPhysicalOption,   port, unless_by_design, 1h,   kLinkDowns},
    {"error rates",      kPhysicalOption,   port, unless_by_design, 5min, kLinkDowns},
    {"sensors",          kPhysicalOption,   node, unless_by_design, 5min},
    {"driver counters",  "",                port, never},
{"multicast table",  "--routes",        node, never},
    {"adaptive routing state", "--routes",  node, never},
    {"SL-to-VL table",   "--routes",        node, never},
});
// clang-format on
static_assert(kReadingTable.size() == kWords<ReadingKind>.size());

}  // namespace

const ReadingInfo& info(ReadingKind kind) { return kReadingTable[static_cast<std::size_t>(kind)]; }

ReadingKinds readings_of_option(std::string_view option) {
  ReadingKinds kinds;
  for (const ReadingKind kind : values_of<ReadingKind>()) {
    if (info(kind).option == option) kinds.add(kind);
  }
  return kinds;
}

}  // namespace fabric_inspect
