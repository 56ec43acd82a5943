#include "common/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <filesystem>
#include <sstream>

#include "base/lines.hpp"
#include "common/completion.hpp"

namespace fabric_inspect::cli {
namespace {

CLI::callback_t calling(const std::string& names, const Parser& parser) {
  return [name = names.substr(names.rfind(',') + 1), parser](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) parser(value);
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
    return true;
  };
}

/// One line an option, without CLI11's notes on what excludes what.
struct ShortHelp : CLI::Formatter {
  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
    return CLI::detail::find_and_replace(Formatter::make_help(app, std::move(name), mode), "\n\n\n", "\n\n");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() || option->get_expected_max() == 0 ? "" : " " + option->get_type_name();
  }
};

/// For an argument that belongs to no option.
std::optional<std::string> hint_for_extra(const CLI::App& app, std::span<const char* const> arguments) {
  const auto has = [&](const std::string& name) { return app.get_option_no_throw(name) != nullptr; };
  for (const std::string& extra : app.remaining(true)) {
    const auto is_demo_size = [&](std::string_view before, std::string_view each) {
      return before == "--demo" && each == extra;
    };
    const bool is_number = !extra.empty() && extra.find_first_not_of("0123456789") == std::string::npos;
    if (is_number && std::ranges::adjacent_find(arguments, is_demo_size) != arguments.end()) {
      return "for a simulated cluster of that size, write --demo=" + extra;
    }
    std::error_code ignored;
    if (!has("--from") || !std::filesystem::exists(extra, ignored)) continue;
    return fmt::format("to read a saved fabric, write --from {}{}", extra,
                       has("--replay") ? "; for a recording, --replay" : "");
  }
  return std::nullopt;
}

CommandOutline outline_of(const CLI::App& app) {
  CommandOutline outline{app.get_name(), app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional()) continue;
    OptionOutline& entry = outline.options.emplace_back(
        OptionOutline{.choices = option->get_option_text(), .help = option->get_description()});
    for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
    if (option->get_expected_max() > 0) entry.value = option->get_type_name();
  }
  for (const CLI::App* command : app.get_subcommands({})) outline.commands.push_back(outline_of(*command));
  return outline;
}

}  // namespace

Parser texts(std::vector<std::string>& into) {
  return [&into](const std::string& given) { into.push_back(given); };
}

std::vector<std::pair<std::string, std::string>> read_settings(const std::string& text) {
  // Host lists have brackets and commas, and paths have blanks, so no value is taken for an array.
  CLI::ConfigBase reader;
  reader.arrayBounds('\x01', '\x02');
  std::string lines;
  for_each_line(text, [&](std::string_view line, std::size_t) { lines.append(line).append("\n"); });
  std::istringstream stream(lines);
  std::vector<std::pair<std::string, std::string>> settings;
  for (const CLI::ConfigItem& item : reader.from_config(stream)) {
    if (item.name == "++" || item.name == "--") continue;  // where a section begins and ends
    for (const std::string& value : item.inputs) settings.emplace_back(item.name, value);
  }
  return settings;
}

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::repeatable() {
  option_->take_all();
  if (option_->get_positional()) option_->expected(1, -1)->allow_extra_args();
  return *this;
}

Option& Option::excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::needs(const Option& other) {
  option_->needs(other.option_);
  return *this;
}

Option& Option::suggest(std::span<const std::string_view> words) {
  option_->option_text(join({words.begin(), words.end()}, " "));
  return *this;
}

Option& Option::group(const std::string& heading) {
  option_->group(heading);
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(0, 1);
  return Command(app_->add_subcommand(name, summary)->fallthrough()->group("Commands"));
}

bool Command::chosen() const { return app_->parsed(); }

bool Command::has_chosen_command() const { return !app_->get_subcommands().empty(); }

Option Command::flag(const std::string& names, bool& into, const std::string& help) {
  return Option(app_->add_flag(names, into, help)->disable_flag_override());
}

Option Command::action(const std::string& names, const Parser& parser, const std::string& help) {
  return Option(app_->add_flag_callback(
                        names, [parser] { parser(""); }, help)
                    ->disable_flag_override());
}

Option Command::option(const std::string& names, const std::string& value_name, const Parser& parser,
                       const std::string& help) {
  return Option(app_->add_option(names, calling(names, parser), help)->type_name(value_name)->take_last());
}

Option Command::flag_with_value(const std::string& names, const Parser& parser, const std::string& help) {
  const Parser bare_is_empty = [parser](const std::string& given) { parser(given == "true" ? "" : given); };
  return Option(app_->add_option(names, calling(names, bare_is_empty), help)->expected(0)->take_last());
}

Option Command::positional(const std::string& name, const Parser& parser, const std::string& help) {
  return Option(app_->add_option(name, calling(name, parser), help));
}

void Command::when_parsed(std::function<void()> action) { app_->parse_complete_callback(std::move(action)); }

void Command::fill(const std::string& name, const std::vector<std::string>& values) {
  CLI::Option* option = app_->get_option_no_throw(name);
  const auto is_given = [](const CLI::Option* each) { return each->count() > 0; };
  if (option == nullptr || is_given(option) || std::ranges::any_of(option->get_excludes(), is_given)) return;
  option->add_result(values);
  option->run_callback();
}

void Command::examples(const std::vector<std::string>& lines) { app_->footer("Examples:\n  " + join(lines, "\n  ")); }

CommandLine::CommandLine(const std::string& tool, const std::string& summary)
    : Command(nullptr), owned_(std::make_unique<CLI::App>(summary, tool)) {
  app_ = owned_.get();
  app_->formatter(std::make_shared<ShortHelp>());
  app_->get_formatter()->column_width(26);
  app_->get_formatter()->label("SUBCOMMAND", "COMMAND");
  app_->set_help_flag("-h,--help", "Show this help");
  app_->set_version_flag("-V,--version", tool + " (fabric-inspect) " FABRIC_INSPECT_VERSION, "Show the version");
  const Parser print_completion = [this](const std::string& shell) {
    if (shell != "bash" && shell != "zsh") throw InputError("'" + shell + "' is not bash or zsh");
    throw CLI::CallForVersion((shell == "bash" ? bash_completion : zsh_completion)(outline_of(*app_)), 0);
  };
  option("--completion", "SHELL", print_completion, "Print the completions for a shell")
      .suggest(words("bash", "zsh"))
      .group("");
}

CommandLine::~CommandLine() = default;

bool CommandLine::parse(int argc, const char* const* argv) {
  try {
    app_->parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    const bool has_extras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    const auto hint = has_extras ? hint_for_extra(*app_, {argv, static_cast<std::size_t>(argc)}) : std::nullopt;
    throw InputError(error.what(), hint.value_or(fmt::format("see '{} --help'", app_->get_name())));
  }
}

}  // namespace fabric_inspect::cli
