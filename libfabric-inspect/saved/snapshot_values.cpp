#include "saved/snapshot_values.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "base/text.hpp"

namespace fabric_inspect::saved {

namespace {

/// By character: its value as a hexadecimal digit, or kNoDigit.
constexpr std::uint8_t kNoDigit = 0x10;
constexpr auto kHexDigits = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (std::uint8_t digit = 0; digit < 16; ++digit)
    values["0123456789abcdef"[digit]] = values["0123456789ABCDEF"[digit]] = digit;
  return values;
}();

/// A block is a string of hexadecimal exit ports: a large fabric has a hundred million of them.
std::array<PortNumber, ForwardingTable::kBlockSize> block_from_hex(const json::Value& value) {
  std::array<PortNumber, ForwardingTable::kBlockSize> block{};
  const std::string_view text = value.bytes();
  const auto digit = [&](std::size_t at) { return kHexDigits[static_cast<unsigned char>(text[at])]; };
  unsigned all_digits = text.size() == block.size() * 2 ? 0 : kNoDigit;
  for (std::size_t i = 0; i < block.size() && all_digits < kNoDigit; ++i) {
    block[i] = static_cast<PortNumber>(digit(i * 2) << 4 | digit(i * 2 + 1));
    all_digits |= digit(i * 2) | digit(i * 2 + 1);
  }
  if (all_digits >= kNoDigit) value.reject("is not 128 hexadecimal digits");
  return block;
}

void write_number(json::Writer& json, const GaugeInfo& row, std::optional<double> number) {
  number&& row.type == GaugeInfo::Type::total ? json.value(static_cast<std::uint64_t>(*number)) : json.value(number);
}

void read_gauge(const json::Value& value, const GaugeInfo& row, Gauges& into) {
  if (row.type == GaugeInfo::Type::text) return into.add(row.gauge, value.as<std::string>());
  if (value.is_null()) return into.add(row.gauge, std::numeric_limits<double>::quiet_NaN());
  if (row.type == GaugeInfo::Type::number) return into.add(row.gauge, value.as<double>());
  if (const auto total = value.as<std::uint64_t>(); is_count(total)) into.add(row.gauge, static_cast<double>(total));
}

}  // namespace

void write_counters(json::Writer& json, const CounterReading& reading) {
  json.object([&] {
    json.member("read_at", reading.read_at);
    json.member("tick", reading.tick);
    json.object("values", [&] {
      for (const Counter counter : kCounters) {
        if (reading.values.has(counter)) json.member(info(counter).key, reading.values[counter]);
      }
    });
    json.array("saturated", [&] {
      for (const Counter counter : kCounters) {
        if (reading.values.is_saturated(counter)) json.value(info(counter).key);
      }
    });
    if (!reading.refused.empty()) json.values("refused", reading.refused.list());
  });
}

CounterReading read_counters(const json::Value& value) {
  CounterReading reading{.read_at = value["read_at"].as<WallTime>(), .tick = value.maybe<std::uint8_t>("tick")};
  // A counter that a later release added is passed over, like any member that we do not know.
  std::size_t likely = 0;  // they are written in order
  value["values"].for_each_member([&](std::string_view key, json::Value total) {
    const auto counter = info(kCounters[likely]).key == key ? kCounters[likely] : counter_by_key(key);
    if (!counter) return;
    likely = (static_cast<std::size_t>(*counter) + 1) % kCounterCount;
    const auto count = total.as<std::uint64_t>();
    if (is_count(count) || !is_error(*counter)) reading.values.set(*counter, count);
  });
  for (const json::Value& key : value.items_of("saturated")) {
    const auto counter = counter_by_key(key.as<std::string>());
    if (counter && reading.values.has(*counter)) reading.values.set(*counter, *reading.values[*counter], true);
  }
  for (const json::Value& attribute : value.items_of("refused")) reading.refused.add(attribute.as<CounterAttribute>());
  return reading;
}

void write_firmware(json::Writer& json, const Firmware& firmware) {
  json.object([&] {
    json.member("version", to_string(firmware.version));
    json.member("psid", firmware.psid.empty() ? std::nullopt : std::optional(firmware.psid));
    json.member("date", firmware.date);
    json.member("uptime_seconds", firmware.uptime_seconds);
    json.member("hardware_id", firmware.hardware_id);
    json.member("hardware_revision", firmware.hardware_revision);
  });
}

Firmware read_firmware(const json::Value& value) {
  const auto version = parse_firmware_version(value["version"].as<std::string>());
  if (!version) value["version"].reject("is not a version such as 20.39.1002");
  return {.version = *version,
          .psid = value.maybe<std::string>("psid").value_or(""),
          .date = value.maybe<std::string>("date"),
          .uptime_seconds = value.maybe<std::uint32_t>("uptime_seconds"),
          .hardware_id = value.maybe<std::uint16_t>("hardware_id"),
          .hardware_revision = value.maybe<std::uint16_t>("hardware_revision")};
}

void write_forwarding_table(json::Writer& json, const ForwardingTable& table) {
  json.object([&] {
    json.member("top", table.top());
    json.object("blocks", [&] {
      for (std::size_t number = 0; number < table.block_count(); ++number) {
        if (const auto block = table.block(number)) json.member(std::to_string(number), hexadecimal(*block));
      }
    });
  });
}

ForwardingTable read_forwarding_table(const json::Value& value) {
  ForwardingTable table(value["top"].as<std::uint16_t>());
  for (const auto& [name, block] : value["blocks"].members()) {
    const auto number = parse_number<std::size_t>(name);
    if (!number || *number >= table.block_count()) block.reject("is not a block of a table with this top");
    table.set_block(*number, block_from_hex(block));
  }
  return table;
}

void write_partitions(json::Writer& json, const std::vector<PartitionKey>& keys) {
  json.array([&] {
    for (const PartitionKey key : keys) json.value(fmt::format("{:#06x}", raw(key)));
  });
}

std::vector<PartitionKey> read_partitions(const json::Value& value) {
  std::vector<PartitionKey> keys;
  for (const json::Value& item : value.items()) {
    const auto key = parse_decimal_or_hex<std::uint16_t>(item.as<std::string>());
    if (!key) item.reject("is not a P_Key such as 0xffff");
    keys.push_back(PartitionKey{*key});
  }
  return keys;
}

void write_gauges(json::Writer& json, ReadingKind kind, const Gauges& gauges) {
  json.object([&] {
    json.member("read_at", gauges.read_at);
    for (const GaugeInfo& row : gauges_of(kind)) {
      json.key(row.key);
      if (row.is_list()) {
        json.array([&] {
          for (const std::string_view text : gauges.texts(row.gauge)) json.value(text);
          for (const auto number : gauges.numbers(row.gauge)) write_number(json, row, number);
        });
      } else {
        row.type == GaugeInfo::Type::text ? json.value(gauges.text(row.gauge))
                                          : write_number(json, row, gauges.number(row.gauge));
      }
    }
  });
}

Gauges read_gauges(const json::Value& value, ReadingKind kind) {
  constexpr std::size_t longest_list = 256;
  Gauges gauges;
  gauges.read_at = value["read_at"].as<WallTime>();
  for (const GaugeInfo& row : gauges_of(kind)) {
    const std::optional<json::Value> member = value.find(row.key);
    if (!member) continue;
    const std::vector<json::Value> items = row.is_list() ? member->items() : std::vector{*member};
    if (items.size() > longest_list) member->reject("has more values than any device");
    for (const json::Value& item : items) read_gauge(item, row, gauges);
  }
  return gauges;
}

}  // namespace fabric_inspect::saved
