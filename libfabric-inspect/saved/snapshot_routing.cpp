#include "saved/snapshot_routing.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace fabric_inspect::saved {

namespace {

std::uint8_t read_nibble(const json::Value& value) {
  if (value.as<std::uint8_t>() > 15) value.reject("is more than 15");
  return value.as<std::uint8_t>();
}

}  // namespace

void write_multicast_table(json::Writer& json, const MulticastTable& table) {
  json.object([&] {
    for (const auto& [group, ports] : table) json.values(to_string(group), ports);
  });
}

MulticastTable read_multicast_table(const json::Value& value) {
  MulticastTable table;
  for (const auto& [name, listed] : value.members()) {
    const auto group = parse_number<std::uint16_t>(name);
    if (!group || *group < kFirstMulticastLid) listed.reject("is not named after a multicast LID");
    std::set<PortNumber> ports;
    for (const json::Value& port : listed.items()) ports.insert(port.as<PortNumber>());
    if (!ports.empty()) table[Lid{*group}] = {ports.begin(), ports.end()};
  }
  return table;
}

void write_adaptive_routing(json::Writer& json, const AdaptiveRouting& state) {
  json.object([&] {
    json.member("supported", state.is_supported);
    json.member("on", state.is_on);
    json.member("sl_mask", state.service_levels);
    json.member("private_tables", state.has_private_tables);
  });
}

AdaptiveRouting read_adaptive_routing(const json::Value& value) {
  return {value["supported"].as<bool>(), value["on"].as<bool>(), value["sl_mask"].as<std::uint16_t>(),
          value["private_tables"].as<bool>()};
}

void write_lane_tables(json::Writer& json, const LaneTables& tables) {
  json.array([&] {
    for (const auto& each : tables) {
      json.object([&] {
        json.member("in", each.first.first);
        json.member("out", each.first.second);
        json.values("vls", each.second);
      });
    }
  });
}

LaneTables read_lane_tables(const json::Value& value) {
  LaneTables tables;
  for (const json::Value& item : value.items()) {
    LaneTable& table = tables[{item["in"].as<PortNumber>(), item["out"].as<PortNumber>()}];
    const std::vector<json::Value> lanes = item["vls"].items();
    if (lanes.size() != table.size()) item["vls"].reject("does not have a VL for each of 16 SLs");
    std::ranges::transform(lanes, table.begin(), read_nibble);
  }
  return tables;
}

void write_service_levels(json::Writer& json, const ServiceLevels& levels) {
  if (levels.empty()) return;
  json.objects("service_levels", levels, [&](const auto& each) {
    json.member("slid", assigned_lid(raw(each.first.first)));
    json.member("dlid", each.first.second);
    json.member("sl", each.second);
  });
}

ServiceLevels read_service_levels(const json::Value& snapshot) {
  ServiceLevels levels;
  for (const json::Value& item : snapshot.items_of("service_levels"))
    levels[{Lid{item.maybe<std::uint16_t>("slid").value_or(0)}, Lid{item["dlid"].as<std::uint16_t>()}}] =
        read_nibble(item["sl"]);
  return levels;
}

}  // namespace fabric_inspect::saved
