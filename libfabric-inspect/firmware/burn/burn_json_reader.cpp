#include <algorithm>

#include "firmware/burn/burn_json.hpp"

namespace fabric_inspect::firmware {
namespace {

FirmwareVersion read_version_text(const json::Value& value) {
  const auto version = parse_firmware_version(value.as<std::string>());
  if (!version) value.reject("is not a version such as 9.2.8000");
  return *version;
}

PlannedDevice read_planned_device(const json::Value& object) {
  PlannedDevice device{
      .id = object.identity(), .name = object["name"].as<std::string>(), .action = object["action"].as<BurnAction>()};
  if (!device.is_burnt()) return device;
  device.psid = object["psid"].as<std::string>();
  device.version = read_version_text(object["version"]);
  device.image_version = read_version_text(object["image_version"]);
  return device;
}

Wave read_wave(const json::Value& object, const BurnPlan& plan) {
  Wave wave;
  for (const json::Value& guid : object["devices"].items()) {
    const PlannedDevice* device = plan.find({guid.as<Guid>()});
    if (device == nullptr || !device->is_burnt()) guid.reject("is not a device that the plan burns");
    wave.switches.push_back(device->id);
  }
  for (const json::Value& host : object["hosts_cut_off"].items()) wave.hosts.push_back(host.as<std::string>());
  for (const json::Value& host : object["hosts_stranded"].items()) wave.stranded.push_back(host.as<std::string>());
  for (const json::Value& adapter : object.items_of("kept_up")) {
    wave.kept_up.push_back({adapter.identity(), adapter["host"].as<std::string>()});
  }
  return wave;
}

PlannedLink read_planned_link(const json::Value& object) {
  const auto read_end = [](const json::Value& end) {
    return PlannedLink::End{end.identity(), end["port"].as<PortNumber>()};
  };
  const LinkEnd rate{.width = object.maybe<Width>("width"), .speed = object.maybe<Speed>("speed")};
  return {read_end(object), read_end(object["peer"]), rate.rate(), object["active"].as<bool>(),
          object["joins_switches"].as<bool>()};
}

}  // namespace

BurnPlan read_plan_json(const json::Document& document) {
  const json::Value root = document.root_of("firmware-plan", 1);
  BurnPlan plan;
  for (const json::Value& device : root["devices"].items()) plan.devices.push_back(read_planned_device(device));
  std::ranges::sort(plan.devices, {}, &PlannedDevice::id);
  if (std::ranges::adjacent_find(plan.devices, {}, &PlannedDevice::id) != plan.devices.end()) {
    root["devices"].reject("lists a device twice");
  }
  for (const json::Value& wave : root["waves"].items()) plan.waves.push_back(read_wave(wave, plan));
  for (const json::Value& link : root["links"].items()) plan.links.push_back(read_planned_link(link));
  return plan;
}

}  // namespace fabric_inspect::firmware
