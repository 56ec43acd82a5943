#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/choices.hpp"
#include "base/words.hpp"

namespace fabric_inspect {

/// Narrowest first, unlike the bits on the wire.
enum class Width : std::uint8_t { x1, x2, x4, x8, x12 };
constexpr auto words_of(Width) { return words("1x", "2x", "4x", "8x", "12x"); }

/// Slowest first.
enum class Speed : std::uint8_t { sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };
constexpr auto words_of(Speed) { return words("SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"); }

struct LinkRate {
  Width width = Width::x4;
  Speed speed = Speed::sdr;
  friend auto operator<=>(const LinkRate&, const LinkRate&) = default;
};

/// A rate that is newer than this program, as its source wrote it: "4xGDR". Every port has one, so it is small.
class WrittenRate {
 public:
  WrittenRate() = default;
  /// Keeps the first letters and digits.
  explicit WrittenRate(std::string_view text);

  std::string_view text() const {
    const std::string_view all(letters_.data(), letters_.size());
    return all.substr(0, all.find('\0'));
  }
  bool empty() const { return letters_[0] == '\0'; }

  friend bool operator==(const WrittenRate&, const WrittenRate&) = default;

 private:
  std::array<char, 8> letters_{};
};

/// A dump can hold a width without a speed, or the reverse.
struct ReportedRate {
  std::optional<Width> width;
  std::optional<Speed> speed;
  WrittenRate written{};

  bool empty() const { return !width && !speed && written.empty(); }
  std::optional<LinkRate> whole() const {
    return width && speed ? std::optional(LinkRate{*width, *speed}) : std::nullopt;
  }
};

constexpr std::optional<LinkRate> best_of(Choices<Width> widths, Choices<Speed> speeds) {
  if (widths.empty() || speeds.empty()) return std::nullopt;
  return LinkRate{*widths.best(), *speeds.best()};
}

inline constexpr std::array<unsigned, kWords<Width>.size()> kLanes{1, 2, 4, 8, 12};
constexpr unsigned lanes(Width width) { return kLanes[static_cast<std::size_t>(width)]; }

/// 8b/10b through QDR, 64b/66b through EDR, nominal from HDR on.
inline constexpr std::array<double, kWords<Speed>.size()> kLaneGigabits{2,  4,  8,   10, 14.0625 * 64 / 66,
                                                                        25, 50, 100, 200};

/// What the link carries in one direction, after its line code: 25e9 for 4xHDR.
constexpr double data_bytes_per_second(LinkRate rate) {
  return lanes(rate.width) * kLaneGigabits[static_cast<std::size_t>(rate.speed)] * 1e9 / 8;
}

inline bool is_slower(LinkRate a, LinkRate b) { return data_bytes_per_second(a) < data_bytes_per_second(b); }

/// "4xHDR".
std::string to_string(LinkRate rate);
/// As it was written, else "4xHDR", "4x???" or "??HDR", as ibnetdiscover has it.
std::string to_string(ReportedRate rate);

/// "4xHDR" in any letter case, with or without a space after the width.
std::optional<LinkRate> parse_link_rate(std::string_view text);

}  // namespace fabric_inspect
