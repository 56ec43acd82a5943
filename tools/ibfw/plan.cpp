#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/colour.hpp"
#include "firmware/burn/burn_json.hpp"
#include "firmware/burn/burn_script.hpp"
#include "ibfw/device_list.hpp"
#include "ibfw/devices.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::cli {
namespace {

std::string_view action_name(firmware::BurnAction action) {
  return action == firmware::BurnAction::no_image ? "no image" : word(action);
}

/// Devices for which this is the same are listed together.
std::string describe_case(const firmware::BurnPlan& plan, const firmware::PlannedDevice& device) {
  std::string text = device.model.value_or("unknown model");
  if (device.psid) text += " " + *device.psid;
  if (device.version) text += " at " + to_string(*device.version);
  if (device.image) {
    text +=
        fmt::format(", {}to {}{}\n  with {}", device.is_downgrade() ? "down " : "", to_string(*device.image_version),
                    device.action == firmware::BurnAction::downgrade ? ": left out without --allow-downgrade" : "",
                    plan.images[*device.image].label());
  }
  return device.detail.empty() ? text : text + "\n  " + device.detail;
}

void print_actions(std::ostream& out, const firmware::BurnPlan& plan, bool in_full) {
  std::map<firmware::BurnAction, std::map<std::string, std::vector<ListedDevice>>> cases;
  for (const firmware::PlannedDevice& device : plan.devices) {
    cases[device.action][describe_case(plan, device)].push_back({device.id, device.name, device.host, device.lid});
  }
  std::vector<std::string> totals;
  for (const auto& [action, by_text] : cases) {
    std::size_t total = 0;
    for (const auto& [text, devices] : by_text) {
      out << paint(fmt::format("{} ({}):", action_name(action), with_commas(devices.size())), Tone::heading) << ' '
          << text << '\n';
      print_device_list(out, devices, in_full);
      out << '\n';
      total += devices.size();
    }
    totals.push_back(fmt::format("{} {}", with_commas(total), action_name(action)));
  }
  out << counted(plan.devices.size(), "device") << (totals.empty() ? "" : ": ") << join(totals) << ".\n";
}

std::string_view purpose_of(firmware::WaveKind kind) {
  switch (kind) {
    case firmware::WaveKind::trial: return ", the trial";
    case firmware::WaveKind::manager: return ", which carries the master subnet manager";
    case firmware::WaveKind::own: return ", which carries this machine";
    case firmware::WaveKind::all_at_once: return ", all at once and the farthest first";
    default: return "";
  }
}

void print_wave(std::ostream& out, const firmware::BurnPlan& plan, const firmware::Wave& wave, std::size_t number) {
  std::vector<std::string> switches;
  for (const NodeId id : wave.switches) {
    const std::string& name = plan.find(id)->name;
    switches.push_back(jobs::is_plain_host_name(name) ? name : fmt::format("{} ({})", name, to_string(id)));
  }
  out << '\n'
      << paint(fmt::format("Wave {}{}:", number, purpose_of(wave.kind)), Tone::heading)
      << fmt::format(" {}, {}\n", counted(switches.size(), "switch", "switches"), counted(wave.hosts.size(), "host"))
      << "  reset    " << join(switches) << '\n';
  if (!wave.hosts.empty()) out << "  drain    " << jobs::compress_host_list(wave.hosts) << '\n';
  if (!wave.stranded.empty()) {
    out << "  " << paint("cut off", Tone::warning) << "  " << jobs::compress_host_list(wave.stranded)
        << " (among those to drain: the cabling leaves them no other way to the rest)\n";
  }
  if (!wave.kept_up.empty()) out << "  keep up  " << wave.kept_up_list() << '\n';
  if (wave.unnamed.empty()) return;
  out << fmt::format("  unnamed  {} to drain by hand:\n", counted(wave.unnamed.size(), "adapter"));
  for (const firmware::UnnamedAdapter& adapter : wave.unnamed) {
    out << fmt::format("           {} at {}{}\n", to_string(adapter.id), adapter.place,
                       adapter.is_stranded ? " (cut off)" : "");
  }
}

void print_plan(std::ostream& out, const firmware::BurnPlan& plan, bool in_full) {
  print_actions(out, plan, in_full);
  for (std::size_t index = 0; index < plan.waves.size(); ++index) print_wave(out, plan, plan.waves[index], index + 1);
  if (!plan.notes.empty()) out << '\n';
  for (const std::string& note : plan.notes) out << paint("Note:", Tone::warning) << ' ' << note << '\n';
}

firmware::ScriptSetting setting_of(const source::Source& source) {
  firmware::ScriptSetting setting{.folder = std::filesystem::current_path(),
                                  .keys = source.options().keys,
                                  .partition = source.options().partition};
  if (source.options().port.adapter || source.options().port.port) {
    setting.adapter = source.local_port()->gsi.adapter;
    setting.port = source.local_port()->gsi.port.number;
  }
  setting.limits = source.options().limits;
  return setting;
}

/// For output that goes to a file, where nobody may look.
void warn_of_caveats(const firmware::BurnPlan& plan) {
  for (const std::string& note : plan.notes) warn(note);
  const auto unknown =
      std::ranges::count(plan.devices, firmware::BurnAction::unknown, &firmware::PlannedDevice::action);
  if (unknown != 0) warn(fmt::format("left out as unknown: {}; 'ibfw plan' says why", counted(unknown, "device")));
}

}  // namespace

Exit plan_update(const FirmwareOptions& options) {
  if (options.json && options.script) throw InputError("--json and --script exclude each other");
  if (const auto& keys = options.source.keys;
      options.script && keys && (*keys == "-" || std::filesystem::is_fifo(*keys))) {
    throw InputError("the script must read the keys again, and a pipe can be read only once", "give --keys a file");
  }
  firmware::ImageFiles files = firmware::find_images(options.paths);
  warn_of_skipped(files.skipped);
  if (files.images.empty()) throw InputError("there is no firmware image in " + join(options.paths));

  source::Source source(options.source);
  const Devices devices = survey_devices(source, options);
  firmware::BurnOptions burn = options.burn;
  for (const auto& hosts : options.keep_up)
    burn.limits.keep_up.push_back(firmware::find_keep_up_group(devices.fabric, hosts));
  firmware::BurnPlan plan = firmware::plan_burns(devices.fabric, devices.chosen, std::move(files.images), burn);
  // An image that could not be read might have been the newest.
  const bool missed_file =
      std::ranges::count(files.skipped, firmware::FileSkipCause::unreadable, &firmware::SkippedFile::cause) != 0;
  if (!devices.gaps.empty() || missed_file) plan.is_complete = false;

  if (options.json) firmware::write_plan_json(std::cout, plan);
  if (options.script) firmware::write_burn_script(std::cout, plan, setting_of(source));
  if (!options.json && !options.script) print_plan(std::cout, plan, options.list);
  std::cout.flush();
  if (options.json || options.script) warn_of_caveats(plan);
  if (!options.json) warn_if_simulated(devices.fabric);
  warn_of_gaps(devices.fabric, devices.gaps.empty() ? devices.fabric.gaps : devices.gaps);
  if (!plan.is_complete) return Exit::partial;
  const auto blocked =
      std::ranges::count(plan.devices, firmware::BurnAction::blocked, &firmware::PlannedDevice::action);
  return blocked != 0 ? Exit::findings : Exit::clean;
}

}  // namespace fabric_inspect::cli
