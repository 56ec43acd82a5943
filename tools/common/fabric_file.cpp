#include "common/fabric_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "base/file.hpp"

namespace fabric_inspect::cli {

namespace {

struct FabricSetting {
  std::string_view name;
  bool is_path = false;
  bool is_for_hosts_too = false;
};

constexpr auto kFabricSettings = std::to_array<FabricSetting>({
    {"ca"},
    {"port"},
    {"keys", true},
    {"pkey"},
    {"node-name-map", true},
    {"plan", true},
    {"ignore", true, true},
    {"state", true},
    {"expect", false, true},
    {"physical"},
    {"timeout"},
    {"retries"},
    {"smp-window"},
    {"gmp-window"},
    {"listen"},
    {"shard"},
});

std::filesystem::path path_of_fabric_file(const std::string& name) {
  return name.find('/') != std::string::npos ? name : "/etc/fabric-inspect/" + name + ".conf";
}

const FabricSetting& find_setting(const std::string& written) {
  std::string name = lower_case(written.substr(std::min(written.find_first_not_of('-'), written.size())));
  std::ranges::replace(name, '_', '-');
  const auto* setting = std::ranges::find(kFabricSettings, name, &FabricSetting::name);
  if (setting != kFabricSettings.end()) return *setting;
  std::vector<std::string> names;
  names.reserve(kFabricSettings.size());
  for (const FabricSetting& each : kFabricSettings) names.emplace_back(each.name);
  throw InputError(fmt::format("there is no setting '{}'", fit_width(printable(written), 60)),
                   "write NAME = VALUE, for " + join(names));
}

void apply_fabric_file(Command& command, const std::filesystem::path& path, bool judges_no_fabric) {
  const std::string text = read_text_file(path, kMebibyte);
  try {
    std::map<const FabricSetting*, std::vector<std::string>> values;
    for (const auto& [name, value] : read_settings(text)) {
      const FabricSetting& setting = find_setting(name);
      if (value.empty()) throw InputError(fmt::format("'{}' has no value", setting.name));
      values[&setting].push_back(setting.is_path ? (path.parent_path() / value).string() : value);
    }
    for (const auto& [setting, given] : values) {
      if (!judges_no_fabric || setting->is_for_hosts_too) command.fill(fmt::format("--{}", setting->name), given);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", input_name(path.string()), error.what()));
  }
}

}  // namespace

Option add_fabric_option(Command& command, std::function<bool()> judges_no_fabric) {
  const auto name = std::make_shared<std::optional<std::string>>();
  command.when_parsed([command, name, judges_no_fabric = std::move(judges_no_fabric)]() mutable {
    if (*name) apply_fabric_file(command, path_of_fabric_file(**name), judges_no_fabric && judges_no_fabric());
  });
  return command.option("--fabric", "NAME", text(*name), "Options from /etc/fabric-inspect/NAME.conf");
}

}  // namespace fabric_inspect::cli
