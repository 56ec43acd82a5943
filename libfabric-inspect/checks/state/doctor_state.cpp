#include "checks/state/doctor_state.hpp"

#include "json/writer.hpp"
#include "saved/snapshot.hpp"

namespace fabric_inspect::checks {

namespace {

void write_remembered_place(json::Writer& json, std::string_view name, const Place& place) {
  json.object(name, [&] {
    if (place.node) json.identity(*place.node);
    json.member("port", place.port);
    json.member("label", place.label);
    json.member("name", place.name);
    json.member("host", place.host);
    json.member("brief", place.brief);
  });
}

Place read_remembered_place(const json::Value& value) {
  return {.node = value.find("guid") ? std::optional(value.identity()) : std::nullopt,
          .port = value.maybe<PortNumber>("port"),
          .name = value["name"].as<std::string>(),
          .host = value["host"].as<std::string>(),
          .brief = value["brief"].as<std::string>(),
          .label = value["label"].as<std::string>()};
}

std::vector<std::string> read_strings(const json::Value& list) {
  std::vector<std::string> texts;
  for (const json::Value& item : list.items()) texts.push_back(item.as<std::string>());
  return texts;
}

Check read_check(const json::Value& value) { return from_word<Check>(value.as<std::string>()).value_or(Check::other); }

RememberedFault read_remembered_fault(const json::Value& value) {
  const std::optional<json::Value> peer = value.find("peer");
  std::vector<Check> checks;
  for (const json::Value& each : value["checks"].items()) checks.push_back(read_check(each));
  return {.id = value["id"].as<std::string>(),
          .keys = read_strings(value["keys"]),
          .check = read_check(value["check"]),
          .severity = value["severity"].as<Severity>(),
          .uplinks = value.maybe<std::size_t>("uplinks"),
          .checks = std::move(checks),
          .bytes_per_second = value.maybe<double>("bytes_per_second"),
          .was_rate_expected = value["was_rate_expected"].as<bool>(),
          .summary = value["summary"].as<std::string>(),
          .remedy = value["remedy"].as<std::string>(),
          .plan = {value["rack"].as<std::string>(), value["label"].as<std::string>(), value["plan"].as<std::string>()},
          .place = read_remembered_place(value["place"]),
          .peer = peer ? std::optional(read_remembered_place(*peer)) : std::nullopt,
          .first_seen = value["first_seen"].as<WallTime>(),
          .last_seen = value["last_seen"].as<WallTime>()};
}

}  // namespace

void write_state(std::ostream& out, const DoctorState& state) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/doctor-state/" + std::to_string(kStateVersion));
    json.objects("faults", state.faults, [&](const RememberedFault& fault) {
      json.member("id", fault.id);
      json.values("keys", fault.keys);
      json.member("check", fault.check);
      json.member("severity", fault.severity);
      json.member("uplinks", fault.uplinks);
      json.values("checks", fault.checks);
      json.member("bytes_per_second", fault.bytes_per_second);
      json.member("was_rate_expected", fault.was_rate_expected);
      json.member("summary", fault.summary);
      json.member("remedy", fault.remedy);
      json.member("rack", fault.plan.rack);
      json.member("label", fault.plan.label);
      json.member("plan", fault.plan.text);
      write_remembered_place(json, "place", fault.place);
      if (fault.peer) write_remembered_place(json, "peer", *fault.peer);
      json.member("first_seen", fault.first_seen);
      json.member("last_seen", fault.last_seen);
    });
    json.values("unseen", state.unseen);
    if (state.master) write_remembered_place(json, "master", *state.master);
    json.object("lost", [&] { saved::write_snapshot_members(json, state.lost); });
    json.object("reading", [&] { saved::write_snapshot_members(json, state.reading); });
  });
}

DoctorState read_state(std::string text, const std::string& name) {
  saved::SnapshotNodes nodes;
  const json::Document document(std::move(text), name, {nodes.stream({"reading", "nodes"})});
  const json::Value root = document.root_of("doctor-state", kStateVersion);
  DoctorState state{.reading = saved::read_snapshot_members(root["reading"], std::move(nodes)),
                    .lost = saved::read_snapshot_members(root["lost"]),
                    .unseen = read_strings(root["unseen"])};
  for (const json::Value& fault : root["faults"].items()) state.faults.push_back(read_remembered_fault(fault));
  if (const auto master = root.find("master")) state.master = read_remembered_place(*master);
  return state;
}

}  // namespace fabric_inspect::checks
