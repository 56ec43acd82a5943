// A block of a forwarding table is a string of hexadecimal exit ports: a large fabric has tens of millions of them.
#include "saved/snapshot_tables.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "model/partition.hpp"
#include "model/routes.hpp"

namespace fabric_inspect::saved {
namespace {

std::string block_to_hex(ForwardingTable::Block block) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(block.size() * 2, '0');
  for (std::size_t i = 0; i < block.size(); ++i) {
    text[i * 2] = kDigits[block[i] >> 4];
    text[i * 2 + 1] = kDigits[block[i] & 0xF];
  }
  return text;
}

std::array<PortNumber, ForwardingTable::kBlockSize> block_from_hex(const json::Value& value) {
  std::array<PortNumber, ForwardingTable::kBlockSize> block{};
  const auto text = value.as<std::string>();
  for (std::size_t i = 0; i < block.size(); ++i) {
    const auto exit = text.size() == block.size() * 2 ? parse_number<PortNumber>({&text[i * 2], 2}, 16) : std::nullopt;
    if (!exit) value.reject("is not 128 hexadecimal digits");
    block[i] = *exit;
  }
  return block;
}

}  // namespace

void write_routes(json::Writer& json, const Node& node) {
  if (node.routes) {
    json.object("routes", [&] {
      json.member("top", node.routes->top());
      json.object("blocks", [&] {
        for (std::size_t number = 0; number < node.routes->block_count(); ++number) {
          if (const auto block = node.routes->block(number)) json.member(std::to_string(number), block_to_hex(*block));
        }
      });
    });
  }
  if (node.routes_missing) json.object("routes_missing", [&] { json.member("cause", node.routes_missing); });
}

void write_partitions(json::Writer& json, const Port& port) {
  if (port.partitions) {
    json.array("partitions", [&] {
      for (const PartitionKey key : *port.partitions) json.value(fmt::format("{:#06x}", raw(key)));
    });
  }
  if (port.partitions_missing)
    json.object("partitions_missing", [&] { json.member("cause", port.partitions_missing); });
}

void read_routes(const json::Value& object, Node& node) {
  if (const auto missing = object.find("routes_missing")) node.routes_missing = (*missing)["cause"].as<Cause>();
  const auto routes = object.find("routes");
  if (!routes) return;
  auto table = std::make_shared<ForwardingTable>((*routes)["top"].as<std::uint16_t>());
  for (const auto& [name, value] : (*routes)["blocks"].members()) {
    const auto number = parse_number<std::size_t>(name);
    if (!number || *number >= table->block_count()) value.reject("is not a block of a table with this top");
    table->set_block(*number, block_from_hex(value));
  }
  node.routes = std::move(table);
}

void read_partitions(const json::Value& object, Port& port) {
  if (const auto missing = object.find("partitions_missing")) port.partitions_missing = (*missing)["cause"].as<Cause>();
  if (object.find("partitions")) port.partitions.emplace();
  for (const json::Value& item : object.items_of("partitions")) {
    const auto key = parse_decimal_or_hex<std::uint16_t>(item.as<std::string>());
    if (!key) item.reject("is not a P_Key such as 0xffff");
    port.partitions->push_back(PartitionKey{*key});
  }
}

}  // namespace fabric_inspect::saved
