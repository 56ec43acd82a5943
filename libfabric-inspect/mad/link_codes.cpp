#include "mad/link_codes.hpp"

#include <fmt/format.h>

#include <array>

#include "model/fec.hpp"

namespace fabric_inspect::mad {

namespace {

struct Meaning {
  unsigned first, last;
  std::string_view text;
};

constexpr auto kLinkDownReasons = std::to_array<Meaning>({
    {1, 1, "unknown"},
    {2, 2, "high BER"},
    {3, 3, "block lock lost"},
    {4, 4, "lanes out of alignment"},
    {5, 5, "FEC out of step"},
    {6, 6, "clock lock lost"},
    {7, 7, "FIFO overflow"},
    {8, 8, "false skip symbol"},
    {9, 9, "too many minor errors"},
    {10, 10, "retransmission timed out"},
    {11, 11, "heartbeat errors"},
    {12, 12, "credit watchdog"},
    {13, 13, "link integrity limit"},
    {14, 14, "buffer overrun"},
    {15, 15, "ordered out of band"},
    {16, 16, "ordered out of band, with a high BER"},
    {17, 17, "ordered in band"},
    {18, 18, "ordered in band, with a high BER"},
    {19, 19, "ordered by a test interface"},
    {20, 20, "the peer reported a fault"},
    {21, 21, "the peer began training again"},
    {22, 22, "ordered by management"},
    {23, 23, "cable unplugged"},
    {24, 24, "module unreadable"},
    {25, 25, "module shut down by heat"},
    {26, 26, "current fault in the module"},
    {27, 27, "module over the power budget"},
    {28, 28, "fast recovery, for the raw BER"},
    {29, 29, "fast recovery, for the effective BER"},
    {30, 30, "fast recovery, for the symbol BER"},
    {31, 31, "fast recovery, for the credit watchdog"},
    {32, 32, "the peer went to sleep"},
    {33, 33, "the peer was disabled"},
    {34, 34, "the peer was disabled and locked"},
    {35, 35, "the peer overheated"},
    {36, 36, "the peer was forced down"},
    {37, 37, "the peer was reset"},
    {38, 38, "reset without a power cycle"},
    {39, 39, "fast recovery, for retransmissions"},
    {40, 40, "forced down by hardware"},
    {43, 43, "too many recoveries"},
    {45, 45, "too much bandwidth lost"},
    {46, 46, "laser fault"},
    {47, 47, "high symbol error rate"},
    {60, 60, "the module was reset or went to low power"},
});

constexpr auto kPortStatuses = std::to_array<Meaning>({
    {0, 0, "no fault seen"},
    {1, 1, "closed by command"},
    {2, 4, "negotiation failed"},
    {5, 8, "training failed"},
    {9, 13, "the ends disagree"},
    {14, 14, "remote fault"},
    {15, 15, "poor signal"},
    {16, 16, "cable unfit for the protocol"},
    {17, 17, "poor signal"},
    {24, 32, "cable unfit for the protocol"},
    {34, 35, "reduced speed"},
    {42, 42, "poor signal"},
    {48, 49, "poor signal"},
    {52, 52, "poor signal"},
    {57, 57, "no signal"},
    {70, 70, "BER too high"},
    {128, 128, "still training"},
    {1023, 1023, "no information"},
    {1024, 1024, "cable unplugged"},
    {1026, 1026, "I2C bus stuck"},
    {1027, 1027, "bad module memory"},
    {1029, 1029, "unsupported cable"},
    {1030, 1030, "module overheated"},
    {1031, 1031, "short circuit in the module"},
    {1032, 1032, "over the power budget"},
    {1035, 1035, "over the power budget"},
});

std::string meaning_of(unsigned code, std::span<const Meaning> meanings) {
  for (const Meaning& each : meanings) {
    if (each.first <= code && code <= each.last) return std::string(each.text);
  }
  return fmt::format("code {}", code);
}

}  // namespace

FecCode fec_code(unsigned code) {
  switch (code) {
    case 0: return {kNoFec};
    case 1: return {"Fire code"};
    case 2: return {"RS(528,514)", 7};
    case 3:
    case 13: return {"RS(271,257)", 7, code == 13};
    case 4:
    case 6:
    case 7:
    case 11:
    case 12: return {"RS(544,514)", 15, code >= 11};
    case 5:
    case 8: return {"RS(546,516)", 15, true};
    case 9:
    case 10:
    case 14:
    case 15: return {"RS(272,258)", 7, code >= 14};
    case 16:
    case 17:
    case 18: return {"RS(288,258)", 15, true};
    default: return {};
  }
}

std::string link_down_reason(unsigned code) { return meaning_of(code, kLinkDownReasons); }

std::string port_status(unsigned code) { return meaning_of(code, kPortStatuses); }

}  // namespace fabric_inspect::mad
