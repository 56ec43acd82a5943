#include <algorithm>

#include "base/text.hpp"
#include "firmware/burn/burn_json.hpp"
#include "firmware/burn/image_choice.hpp"
#include "firmware/groups.hpp"
#include "jobs/host_list.hpp"
#include "json/writer.hpp"
#include "saved/snapshot.hpp"

namespace fabric_inspect::firmware {
namespace {

std::optional<std::string> version_text(const std::optional<FirmwareVersion>& version) {
  return version ? std::optional(to_string(*version)) : std::nullopt;
}

std::optional<std::string> printable_or_null(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(printable(text));
}

std::optional<Guid> guid_or_null(const Node& node) {
  return raw(node.id.guid) != 0 ? std::optional(node.id.guid) : std::nullopt;
}

void write_running_firmware(json::Writer& json, const Fabric& fabric, const Node& node) {
  const Firmware firmware = node.firmware.value_or(Firmware{});
  const auto missing = node.firmware ? std::nullopt : std::optional(why_no_firmware(node));
  json.member("guid", guid_or_null(node));
  if (node.id.instance != 0) json.member("instance", node.id.instance);
  json.member("name", node.label());
  json.member("host", fabric.source == Provenance::sysfs ? std::nullopt : node.host());
  json.member("lid", node.lid());
  json.member("kind", node.kind);
  json.member("model", node.model());
  json.member("version", node.firmware ? version_text(firmware.version) : std::nullopt);
  json.member("psid", printable_or_null(firmware.psid));
  json.member("date", firmware.date);
  json.member("uptime_seconds", firmware.uptime_seconds);
  json.member("cause", missing ? std::optional(missing->cause) : std::nullopt);
  json.member("detail", missing ? printable_or_null(missing->detail) : std::nullopt);
}

void write_guids(json::Writer& json, std::string_view name, const Fabric& fabric, std::span<const NodeIndex> nodes) {
  json.array(name, [&] {
    for (const NodeIndex node : nodes) json.value(guid_or_null(fabric.nodes[node]));
  });
}

void write_expectation(json::Writer& json, const Fabric& fabric, const ExpectationResult& result) {
  json.member("psid", result.expected.psid);
  json.member("version", to_string(result.expected.version));
  write_guids(json, "as_expected", fabric, result.as_expected);
  write_guids(json, "older", fabric, result.older);
  write_guids(json, "newer", fabric, result.newer);
}

void write_firmware_group(json::Writer& json, const Fabric& fabric, const FirmwareGroup& group) {
  json.member("model", group.model);
  json.member("psid", printable_or_null(group.psid));
  json.member("mixed", group.is_mixed());
  json.objects("versions", group.versions, [&](const VersionShare& share) {
    json.member("version", to_string(share.version));
    write_guids(json, "devices", fabric, share.nodes);
  });
}

void write_image_members(json::Writer& json, const FirmwareImage& image) {
  json.member("file", printable(image.file));
  json.member("member", printable_or_null(image.member.value_or("")));
  json.member("format", image.format);
  json.member("version", version_text(image.version));
  json.member("psid", image.psid);
  json.member("model", image.model());
  json.member("device_id", image.device_id);
  json.array("hardware_ids", [&] {
    for (const Chip chip : image.chips) json.value(chip.revision << 16 | chip.hardware_id);
  });
  json.member("date", image.date);
  json.member("part_number", image.part_number);
  json.member("description", image.description);
  json.member("sha256", image.sha256);
  json.member("integrity", image.integrity());
  json.member("cause", image.cause);
  json.member("detail", printable_or_null(image.detail));
}

void write_planned_device(json::Writer& json, const BurnPlan& plan, const PlannedDevice& device) {
  const FirmwareImage* image = device.image ? &plan.images[*device.image] : nullptr;
  json.identity(device.id);
  json.member("name", device.name);
  json.member("host", device.host);
  json.member("lid", device.lid);
  json.member("kind", device.kind);
  json.member("model", device.model);
  json.member("version", version_text(device.version));
  json.member("psid", device.psid);
  json.member("seller", seller_of(device.psid.value_or("")));
  json.member("action", device.action);
  json.member("image", printable_or_null(image != nullptr ? image->file : ""));
  json.member("image_sha256", image != nullptr ? image->sha256 : std::nullopt);
  json.member("image_version", version_text(device.image_version));
  json.member("downgrade", device.is_downgrade());
  json.values("other_psids", device.other_psids);
  json.member("cause", device.cause);
  json.member("detail", printable_or_null(device.detail));
}

void write_wave(json::Writer& json, const Wave& wave) {
  json.member("kind", wave.kind);
  json.array("devices", [&] {
    for (const NodeId id : wave.switches) json.value(id.guid);
  });
  json.member("drain", jobs::compress_host_list(wave.hosts));
  json.values("hosts_cut_off", wave.hosts);
  json.values("hosts_stranded", wave.stranded);
  json.objects("unnamed_adapters", wave.unnamed, [&](const UnnamedAdapter& adapter) {
    json.identity(adapter.id);
    json.member("cabled_to", adapter.place);
    json.member("stranded", adapter.is_stranded);
  });
  json.objects("kept_up", wave.kept_up, [&](const KeptAdapter& adapter) {
    json.identity(adapter.id);
    json.member("host", adapter.host);
  });
}

void write_planned_link(json::Writer& json, const PlannedLink& link) {
  const auto write_end = [&](PlannedLink::End end) {
    json.identity(end.node);
    json.member("port", end.port);
  };
  write_end(link.a);
  json.object("peer", [&] { write_end(link.b); });
  json.member("width", link.rate ? std::optional(link.rate->width) : std::nullopt);
  json.member("speed", link.rate ? std::optional(link.rate->speed) : std::nullopt);
  json.member("active", link.was_active);
  json.member("joins_switches", link.joins_switches);
}

}  // namespace

void write_firmware_json(std::ostream& out, const Fabric& fabric, std::span<const NodeIndex> chosen,
                         std::span<const ExpectationResult> expectations, bool is_complete) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/firmware-query/1");
    json.member("taken_at", fabric.taken_at);
    json.member("source", fabric.source);
    json.member("complete", is_complete);
    json.objects("devices", chosen, [&](NodeIndex node) { write_running_firmware(json, fabric, fabric.nodes[node]); });
    json.objects("groups", group_by_firmware(fabric.nodes, chosen),
                 [&](const FirmwareGroup& group) { write_firmware_group(json, fabric, group); });
    json.objects("expectations", expectations,
                 [&](const ExpectationResult& result) { write_expectation(json, fabric, result); });
    saved::write_gaps(json, fabric);
  });
}

void write_images_json(std::ostream& out, const ImageFiles& files) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/firmware-images/1");
    json.objects("images", files.images, [&](const FirmwareImage& image) { write_image_members(json, image); });
    json.objects("skipped", files.skipped, [&](const SkippedFile& skipped) {
      json.member("file", printable(skipped.file));
      json.member("cause", skipped.cause);
      json.member("detail", printable(skipped.detail));
    });
  });
}

void write_plan_json(std::ostream& out, const BurnPlan& plan) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/firmware-plan/1");
    json.member("taken_at", plan.taken_at);
    json.member("source", plan.source);
    json.member("complete", plan.is_complete);
    json.values("notes", plan.notes);
    json.objects("images", plan.images, [&](const FirmwareImage& image) { write_image_members(json, image); });
    json.objects("devices", plan.devices,
                 [&](const PlannedDevice& device) { write_planned_device(json, plan, device); });
    json.member("waves_withheld", plan.has_waves_withheld);
    json.objects("waves", plan.waves, [&](const Wave& wave) { write_wave(json, wave); });
    json.objects("links", plan.links, [&](const PlannedLink& link) { write_planned_link(json, link); });
  });
}

void write_check_json(std::ostream& out, const BurnCheck& check, std::optional<std::size_t> wave, Provenance source) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/firmware-verify/1");
    json.member("source", source);
    json.member("wave", wave);
    json.member("before_wave", check.is_before_wave);
    json.member("verified", check.shortfalls.empty());
    json.member("complete", std::ranges::none_of(check.shortfalls, &Shortfall::is_unknown));
    json.member("devices_checked", check.devices);
    json.member("links_checked", check.links);
    json.objects("findings", check.shortfalls, [&](const Shortfall& shortfall) {
      json.member("kind", shortfall.kind);
      json.identity(shortfall.node);
      json.member("port", shortfall.port);
      json.member("expected", shortfall.expected);
      json.member("found", shortfall.found);
      json.member("summary", shortfall.summary);
    });
  });
}

}  // namespace fabric_inspect::firmware
