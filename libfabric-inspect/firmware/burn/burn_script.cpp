#include "firmware/burn/burn_script.hpp"

#include <fmt/format.h>

#include <ostream>
#include <set>

#include "base/text.hpp"
#include "firmware/burn/burn_json.hpp"
#include "jobs/host_list.hpp"
#include "model/partition.hpp"
#include "model/routes.hpp"

namespace fabric_inspect::firmware {
namespace {

constexpr std::string_view kScriptUsage = R"(#
#   sh SCRIPT burn             write each switch's flash; nothing is reset
#   sh SCRIPT reset N [--yes]  reboot wave N once you confirm the drain, wait for it, and verify it
#   sh SCRIPT adapters         on a host, as root: write the flash of its own adapters
#   sh SCRIPT verify           check the whole fabric against the plan
#
# With --replace-pending, 'burn' and 'adapters' withdraw another image that awaits a reset.
# Each step stops at the first failure, and can be run again. MSTFLINT and IBFW name the programs, and IBFW_WAIT
# is how many seconds a wave may take to return.
)";

/// One word that the shell leaves as it is.
std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : printable(text)) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

/// For printf's %b, so that the script holds no control characters and still finds the file.
std::string escaped_bytes(std::string_view bytes) {
  const bool is_text = printable(bytes) == bytes;
  std::string text;
  for (const char letter : bytes) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = letter != '\\' && (is_text || (byte >= 0x20 && byte < 0x7F));
    text += is_plain ? std::string(1, letter) : fmt::format("\\0{:03o}", byte);
  }
  return text;
}

/// unzip takes patterns, and differs from libarchive on names beyond ASCII and on when a backslash is a slash.
std::string unzip_pattern(std::string_view member) {
  std::string pattern;
  for (const char letter : member) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte >= 0x7F) {
      if (!pattern.ends_with('*') || pattern.ends_with("\\*")) pattern += '*';
      continue;
    }
    if (std::string_view("[]*?").find(letter) != std::string_view::npos || (letter == '-' && pattern.empty())) {
      pattern += '\\';
    }
    pattern += letter == '/' || letter == '\\' ? '?' : letter;
  }
  return pattern.empty() ? "*" : pattern;
}

class ScriptWriter {
 public:
  ScriptWriter(std::ostream& out, const BurnPlan& plan, const ScriptSetting& setting)
      : out_(out), plan_(plan), setting_(setting) {}

  void write() {
    write_head();
    write_images();
    write_switches();
    write_waves();
    write_adapters();
    out_ << burn_script_steps();
    // No line of the document can end it early: JSON has no line breaks inside strings.
    out_ << "\n# What 'ibfw verify' checks the fabric against.\nplan() {\n    cat <<'END_OF_PLAN'\n";
    write_plan_json(out_, plan_);
    out_ << "END_OF_PLAN\n}\n\nmain \"$@\"\n";
  }

 private:
  void write_head() {
    out_ << fmt::format("#!/bin/sh\n# A firmware update, planned by ibfw for {} fabric{}. Read it before you run it.\n",
                        plan_.source == Provenance::demo ? "a simulated" : "the",
                        plan_.taken_at ? " of " + to_rfc3339(*plan_.taken_at) : "")
         << kScriptUsage;
    if (!plan_.notes.empty()) out_ << "#\n";
    for (const std::string& note : plan_.notes) out_ << "# Note: " << printable(note) << '\n';
    out_ << "set -eu\n\n# The way into the fabric; empty for the first active port.\n"
         << fmt::format("local_adapter={} local_port={}\n", shell_word(setting_.adapter.value_or("")), setting_.port);
    out_ << "# For every run of ibfw. mstflint finds keys in its own way: see advise_on_keys below.\n"
         << fmt::format("fabric() {{ \"$IBFW\" \"$@\"{}; }}\n", fabric_options())
         << fmt::format("mstflint_notes={}\n", shell_word(join(mstflint_notes(plan_), " ")));
  }

  /// Those that differ from the defaults, each after a blank.
  std::string fabric_options() const {
    const mad::Limits& limits = setting_.limits;
    const mad::Limits usual;
    std::string options;
    const auto add = [&](std::string_view name, auto value) { options += fmt::format(" --{}={}", name, value); };
    if (limits.retry.timeout != usual.retry.timeout) add("timeout", limits.retry.timeout.count());
    if (limits.retry.retries != usual.retry.retries) add("retries", limits.retry.retries);
    if (limits.smp_window != usual.smp_window) add("smp-window", limits.smp_window);
    if (limits.gmp_window != usual.gmp_window) add("gmp-window", limits.gmp_window);
    if (setting_.adapter) {
      add("ca", "\"$local_adapter\"");
      add("port", "\"$local_port\"");
    }
    if (setting_.keys)
      add("keys", fmt::format("\"$(printf '%b' {})\"", shell_word(escaped_bytes(absolute(*setting_.keys)))));
    if (setting_.partition) add("pkey", fmt::format("{:#06x}", raw(*setting_.partition)));
    return options;
  }

  std::string absolute(const std::string& path) const {
    return path.starts_with('/') ? path : setting_.folder + "/" + path;
  }

  void write_images() {
    std::set<std::size_t> used;
    for (const PlannedDevice& device : plan_.devices) {
      if (device.is_burnt()) used.insert(*device.image);
    }
    begin_table("images", "image NUMBER FILE MEMBER-OF-ZIP SHA256", used.empty());
    for (const std::size_t index : used) {
      const FirmwareImage& image = plan_.images[index];
      out_ << fmt::format("    image {} {} {} {}\n", index + 1, shell_word(escaped_bytes(absolute(image.file))),
                          shell_word(image.member ? unzip_pattern(*image.member) : ""), *image.sha256);
    }
    out_ << "}\n";
  }

  void write_switches() {
    std::vector<std::pair<std::size_t, const PlannedDevice*>> rows;
    for (std::size_t wave = 0; wave < plan_.waves.size(); ++wave) {
      for (const NodeId id : plan_.waves[wave].switches) rows.emplace_back(wave + 1, plan_.find(id));
    }
    for (const PlannedDevice& device : plan_.devices) {
      if (plan_.waves.empty() && device.is_burnt() && device.kind == NodeKind::switch_) rows.emplace_back(0, &device);
    }
    begin_table("switches", "switch WAVE ADDRESS GUID PSID FROM TO CHANGE IMAGE NAME", rows.empty());
    for (const auto& [wave, device] : rows) {
      out_ << fmt::format("    switch {} lid-{} {}\n", wave, raw(*device->lid), columns_of(*device));
    }
    out_ << "}\n";
  }

  void write_waves() {
    begin_table("waves", "wave NUMBER HOSTS-TO-DRAIN ADAPTERS-THAT-NAME-NO-HOST HOSTS-TO-KEEP-UP", plan_.waves.empty());
    for (std::size_t index = 0; index < plan_.waves.size(); ++index) {
      const Wave& wave = plan_.waves[index];
      std::vector<std::string> unnamed;
      unnamed.reserve(wave.unnamed.size());
      for (const UnnamedAdapter& adapter : wave.unnamed) {
        unnamed.push_back(fmt::format("{} at {}", to_string(adapter.id), adapter.place));
      }
      out_ << fmt::format("    wave {} {} {} {}\n", index + 1, shell_word(jobs::compress_host_list(wave.hosts)),
                          shell_word(join(unnamed)), shell_word(wave.kept_up_list()));
    }
    out_ << "}\n";
  }

  void write_adapters() {
    std::vector<const PlannedDevice*> rows;
    std::vector<std::string> hosts;
    std::size_t unnamed = 0;
    for (const PlannedDevice& device : plan_.devices) {
      if (!device.is_burnt() || device.kind == NodeKind::switch_) continue;
      rows.push_back(&device);
      const bool is_named = device.host && jobs::is_plain_host_name(*device.host);
      if (is_named) hosts.push_back(*device.host);
      unnamed += is_named ? 0 : 1;
    }
    begin_table("adapters", "adapter RESET-BY GUID PSID FROM TO CHANGE IMAGE NAME", rows.empty());
    for (const PlannedDevice* device : rows) {
      const bool needs_reboot = plan_.images[*device->image].format == ImageFormat::fs2;
      out_ << fmt::format("    adapter {} {}\n", needs_reboot ? "reboot" : "mstfwreset", columns_of(*device));
    }
    out_ << fmt::format("}}\nadapter_hosts={} unnamed_adapters={}\n", shell_word(jobs::compress_host_list(hosts)),
                        unnamed);
  }

  void begin_table(std::string_view name, std::string_view columns, bool is_empty) {
    out_ << fmt::format("\n{}() {{\n  # {}\n{}", name, columns, is_empty ? "    :\n" : "");
  }

  static std::string columns_of(const PlannedDevice& device) {
    return fmt::format("{} {} {} {} {} {} {}", to_string(device.id.guid), shell_word(*device.psid),
                       to_string(*device.version), to_string(*device.image_version),
                       device.is_downgrade() ? "downgrade" : "upgrade", *device.image + 1, shell_word(device.name));
  }

  std::ostream& out_;
  const BurnPlan& plan_;
  const ScriptSetting& setting_;
};

}  // namespace

void write_burn_script(std::ostream& out, const BurnPlan& plan, const ScriptSetting& setting) {
  ScriptWriter(out, plan, setting).write();
}

}  // namespace fabric_inspect::firmware
