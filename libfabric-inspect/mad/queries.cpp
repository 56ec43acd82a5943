#include "mad/queries.hpp"

namespace fabric_inspect::mad {

namespace {

constexpr Field kBlockNumber = bytes_at(0, 2);
constexpr Field kPortLow = bytes_at(1, 1), kPortHigh = bits_at(2, 5, 4), kNumbering = bits_at(2, 7, 6);
constexpr Field kTachometer = bits_at(0, 3, 0);
constexpr Field kGroup = bits_at(3, 5, 0), kPage = bytes_at(7, 1), kPowerUnit = bits_at(4, 6, 5);

struct RegisterLayout {
  enum class Index : std::uint8_t { none, local_port, any_port, tachometer };

  std::uint16_t id;
  Index index = Index::none;
  std::optional<Field> selector;
  std::uint8_t selected = 0;
};

RegisterLayout layout_of(Register which) {
  using enum RegisterLayout::Index;
  constexpr std::uint16_t pddr = 0x5031, ppcnt = 0x5008;
  switch (which) {
    case Register::port_number: return {0x500A, local_port};
    case Register::lane_map: return {0x5002, local_port};
    case Register::operation: return {pddr, any_port, kPage, 0};
    case Register::status:
    case Register::status_rest: return {pddr, any_port, kPage, 1};
    case Register::module:
    case Register::module_in_dbm: return {pddr, any_port, kPage, 3};
    case Register::link_down: return {pddr, any_port, kPage, 6};
    case Register::error_counts: return {ppcnt, any_port, kGroup, 0x16};
    case Register::retransmission: return {ppcnt, any_port, kGroup, 0x22};
    case Register::histogram: return {ppcnt, any_port, kGroup, 0x23};
    case Register::histogram_bins: return {0x503E, any_port};
    case Register::fan_speed: return {0x9003, tachometer};
    case Register::fan_limits: return {0x9004, tachometer};
    case Register::temperature: return {0x900A};
    case Register::fans: return {0x9001};
    case Register::fan_alarms: return {0x9007};
    case Register::supplies: return {0x900D};
    case Register::identity: break;
  }
  return {0x9021};
}

bool is_of_port(const RegisterLayout& row) {
  return row.index == RegisterLayout::Index::local_port || row.index == RegisterLayout::Index::any_port;
}

}  // namespace

std::uint16_t register_id(Register which) { return layout_of(which).id; }

void encode_query(const RegisterQuery& query, MutableBytes attribute) {
  const RegisterLayout row = layout_of(query.which);
  const MutableBytes bytes = attribute.subspan(kRegisterOffset);
  put(attribute, kBlockNumber, query.which == Register::status_rest);
  if (is_of_port(row)) {
    const unsigned port = query.index == kAllPorts || query.index > kHighestLocalPort ? 0 : query.index;
    put(bytes, kPortLow, port);
    put(bytes, kPortHigh, port >> 8);
  }
  if (row.index == RegisterLayout::Index::any_port) put(bytes, kNumbering, query.numbering);
  if (row.index == RegisterLayout::Index::tachometer) put(bytes, kTachometer, query.index);
  if (row.selector) put(bytes, *row.selector, row.selected);
  if (query.which == Register::module) put(bytes, kPowerUnit, 1);
}

bool fits_query(const RegisterQuery& query, const RegisterBlock& answer) {
  if (query.which == Register::status_rest) return true;
  const RegisterLayout row = layout_of(query.which);
  const auto fits = [](std::uint64_t given, unsigned asked) { return given == 0 || given == asked; };
  if (row.selector && !fits(get(answer, *row.selector), row.selected)) return false;
  if (row.index == RegisterLayout::Index::tachometer) return fits(get(answer, kTachometer), query.index);
  // A device may answer an InfiniBand number with its local one.
  if (!is_of_port(row) || get<RegisterQuery::Numbering>(answer, kNumbering) != query.numbering) return true;
  return fits(get(answer, kPortHigh) << 8 | get(answer, kPortLow), query.index);
}

MemorySpan span_of(MemoryRange range) {
  constexpr auto spans =
      std::to_array<MemorySpan>({{0, 0, 3}, {0, 22, 36}, {0, 128, 48}, {0, 176, 48}, {3, 128, 24}, {3, 176, 24}});
  return spans.at(static_cast<std::size_t>(range));
}

void encode_query(MemoryRange range, MutableBytes attribute) {
  constexpr std::uint8_t i2c_address = 0x50;
  const MemorySpan span = span_of(range);
  put(attribute, bytes_at(0, 1), i2c_address);
  put(attribute, bytes_at(1, 1), span.page);
  put(attribute, bytes_at(2, 2), span.address);
  put(attribute, bytes_at(6, 2), span.size);
}

}  // namespace fabric_inspect::mad
