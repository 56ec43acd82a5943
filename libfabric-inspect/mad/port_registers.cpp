#include "mad/port_registers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "mad/link_codes.hpp"

namespace fabric_inspect::mad {

namespace {

constexpr unsigned kMostLanes = 8;
constexpr std::size_t kStatusTextOffset = 20;
constexpr std::size_t kRegisterSize = 256;

/// Nothing for what no counter reaches, such as all ones.
std::optional<double> total_at(Bytes block, unsigned offset) {
  const std::uint64_t total = get(block, bytes_at(offset, 8));
  return total >> 63 == 0 ? std::optional(static_cast<double>(total)) : std::nullopt;
}

/// The firmware's own figure, of one digit. 15E-255 stands for no errors, and firmware that has no figure gives 0.
std::optional<double> stated_ber(Bytes block, unsigned offset) {
  const auto magnitude = get<double>(block, bytes_at(offset, 1)),
             coefficient = get<double>(block, bits_at(offset + 1, 3, 0));
  if (magnitude == 0) return std::nullopt;
  return magnitude == 255 ? 0 : std::min(1.0, coefficient / std::pow(10, magnitude));
}

/// The count wraps after 502 days at 4xNDR. How often it has done so shows in the time.
double received_bits(Bytes block, double seconds, const PortOperation& port) {
  constexpr double wrap = 0x1p64, coding = 17.0 / 16;
  const auto bits = get<double>(block, bytes_at(16, 8));
  const std::optional<LinkRate> rate = port.rate.whole();
  if (!rate || bits == 0) return bits;
  const double at_full_rate = seconds * 8 * data_bytes_per_second(*rate) * coding;
  return bits + wrap * std::max(0.0, std::floor((at_full_rate - bits) / wrap + 0.05));
}

/// Firmware that lacks a counter gives 0 for it, so a 0 counts only beside a figure that says "no errors".
void add_rate(std::optional<double> errors, std::optional<double> stated, double bits, Gauge count, Gauge rate,
              Gauges& into) {
  const bool is_counted = errors && bits > 0 && *errors <= bits && (*errors > 0 || stated == 0.0);
  if (is_counted) into.add(count, *errors);
  into.add_known(rate, is_counted ? *errors / bits : stated);
}

template <class Choice, std::size_t N>
std::optional<Choice> choice_of_bit(std::uint64_t mask, const std::array<Choice, N>& by_bit) {
  const auto bit = static_cast<std::size_t>(std::countr_zero(mask));
  return std::has_single_bit(mask) && bit < N ? std::optional(by_bit[bit]) : std::nullopt;
}

}  // namespace

unsigned decode_port_number(const RegisterBlock& block) { return get<unsigned>(block, bytes_at(2, 2)) & 0x3FF; }

bool PortOperation::has_histogram() const { return fec && fec_code(*fec).repairs > 0; }

bool PortOperation::retransmits() const { return fec && fec_code(*fec).retransmits; }

PortOperation decode_operation(const RegisterBlock& block) {
  constexpr unsigned active = 3, physically_up = 5;
  const auto state = get(block, bytes_at(12, 1));
  return {.is_infiniband = get(block, bits_at(9, 7, 4)) <= 1,
          .is_up = state == active || state == physically_up,
          .rate = {choice_of_bit(get(block, bytes_at(28, 2)), std::array{Width::x1, Width::x2, Width::x4, Width::x8}),
                   choice_of_bit(get(block, bytes_at(30, 2)), values_of<Speed>())},
          .fec = get<std::uint16_t>(block, bytes_at(36, 2))};
}

void add_fec(const PortOperation& port, Gauges& into) {
  if (!port.fec) return;
  const FecCode code = fec_code(*port.fec);
  if (code.name.empty()) return into.add(Gauge::phy_fec, fmt::format("mode {}", *port.fec));
  into.add(Gauge::phy_fec, std::string(code.name));
  into.add(Gauge::phy_retransmission, code.retransmits ? 1 : 0);
}

void add_error_counts(const RegisterBlock& block, const PortOperation& port, Gauges& into) {
  const double seconds = total_at(block, 8).value_or(0) / 1000;
  const double bits = received_bits(block, seconds, port);
  if (seconds > 0 || bits > 0 || stated_ber(block, 106)) into.add(Gauge::seconds_counted, seconds);
  if (bits > 0) into.add(Gauge::received_bits, bits);

  const unsigned width = lanes(port.rate.width.value_or(Width::x4));
  std::array<double, kMostLanes> by_lane{};
  for (unsigned lane = 0; lane < kMostLanes; ++lane) by_lane[lane] = total_at(block, 40 + 8 * lane).value_or(0);
  const double in_lanes = std::accumulate(by_lane.begin(), by_lane.end(), 0.0);
  const bool has_lanes = in_lanes > 0 && in_lanes <= bits && in_lanes < 0x1p63;
  for (unsigned lane = 0; has_lanes && lane < width; ++lane) {
    into.add(Gauge::lane_raw_errors, by_lane[lane]);
    into.add(Gauge::lane_raw_ber, std::min(1.0, by_lane[lane] * width / bits));
  }
  add_rate(has_lanes ? in_lanes : total_at(block, 32), stated_ber(block, 106), bits, Gauge::raw_errors, Gauge::raw_ber,
           into);
  add_rate(total_at(block, 132), stated_ber(block, 110), bits, Gauge::effective_errors, Gauge::effective_ber, into);
  add_rate(total_at(block, 24), stated_ber(block, 114), bits, Gauge::phy_symbol_errors, Gauge::symbol_ber, into);
}

void add_histogram(const RegisterBlock& counts, const RegisterBlock* bins, const PortOperation& port, Gauges& into) {
  constexpr unsigned most_bins = 21, most_ranges = 19;
  const unsigned repairs = fec_code(port.fec.value_or(0)).repairs;
  const unsigned stated_bins = bins != nullptr ? get<unsigned>(*bins, bytes_at(5, 1)) : 0;
  const unsigned size = std::min(stated_bins > 0 ? stated_bins : repairs + 1, most_bins);

  std::vector<double> blocks;
  std::vector<unsigned> fewest;
  for (unsigned bin = 0; bin < size; ++bin) {
    blocks.push_back(total_at(counts, 8 + 8 * bin).value_or(0));
    fewest.push_back(stated_bins > 0 && bin < most_ranges ? get<unsigned>(*bins, bits_at(19 + 4 * bin, 5, 0)) : bin);
  }
  // Bins that are not in use have no range. Ranges that are all empty say nothing.
  if (std::ranges::max(fewest) == 0) std::iota(fewest.begin(), fewest.end(), 0);
  const auto unused = std::ranges::adjacent_find(fewest, std::greater_equal{});
  if (unused != fewest.end()) fewest.erase(unused + 1, fewest.end());
  if (std::ranges::max(blocks) == 0) return;

  for (std::size_t bin = 0; bin < fewest.size(); ++bin) {
    into.add(Gauge::fec_histogram, blocks[bin]);
    into.add(Gauge::fec_bin_errors, fewest[bin]);
  }
  const unsigned stated_repairs = bins != nullptr ? get<unsigned>(*bins, bytes_at(9, 1)) : 0;
  into.add(Gauge::fec_repairs, stated_repairs > 0 ? stated_repairs : repairs);
}

void add_retransmissions(const RegisterBlock& block, Gauges& into) {
  constexpr std::array totals{Gauge::plr_received, Gauge::plr_rejected, Gauge::plr_uncorrectable,
                              Gauge::plr_sent,     Gauge::plr_resent,   Gauge::plr_retries};
  if (std::ranges::max(Bytes(block).subspan(8, 8 * totals.size())) == 0) return;
  for (unsigned i = 0; i < totals.size(); ++i) into.add_known(totals[i], total_at(block, 8 + 8 * i));
}

void add_last_link_down(const RegisterBlock& block, Gauges& into) {
  constexpr unsigned of_the_peer = 100;
  const auto local = get<unsigned>(block, bytes_at(15, 1)), remote = get<unsigned>(block, bytes_at(19, 1));
  const auto side = get(block, bits_at(11, 3, 0)), intent = get(block, bits_at(11, 7, 4));
  auto code = get<unsigned>(block, bytes_at(23, 1));
  if (code == 0) code = remote > 1 && (side == 2 || local == 0) ? remote + of_the_peer : local;
  if (code == 0) return;

  into.add(Gauge::link_down_code, code);
  into.add(Gauge::link_down_reason,
           code > of_the_peer ? "at the peer: " + link_down_reason(code - of_the_peer) : link_down_reason(code));
  if (side == 1 || side == 2) into.add(Gauge::link_down_side, side == 1 ? "local" : "remote");
  if (intent == 1 || intent == 2) into.add(Gauge::link_down_intended, intent == 1 ? 1 : 0);
}

bool status_goes_on(const RegisterBlock& first) {
  return text_in(Bytes(first).subspan(kStatusTextOffset)).size() == first.size() - kStatusTextOffset;
}

void add_down_status(const RegisterBlock& first, const RegisterBlock* rest, Gauges& into) {
  std::string text(text_in(Bytes(first).subspan(kStatusTextOffset)));
  if (rest != nullptr) text += text_in(Bytes(*rest).first(kRegisterSize - first.size()));
  const auto code = get<unsigned>(first, bytes_at(14, 2));
  into.add(Gauge::down_status_code, code);
  into.add(Gauge::down_status, trim(text).empty() ? port_status(code) : printable(trim(text)));
}

}  // namespace fabric_inspect::mad
