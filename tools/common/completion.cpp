#include "common/completion.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace fabric_inspect::cli {
namespace {

bool takes_path(const OptionOutline& option) {
  return option.value == "FILE" || option.value == "PATH" || option.value == "DIR";
}
bool takes_adapter(const OptionOutline& option) { return option.names.back() == "--ca"; }

std::string bash_value_cases(const CommandOutline& command, std::string_view command_pattern) {
  std::string cases;
  for (const OptionOutline& option : command.options) {
    if (option.value.empty()) continue;
    std::vector<std::string> patterns;
    patterns.reserve(option.names.size());
    for (const std::string& name : option.names) patterns.push_back(fmt::format("{}:{}", command_pattern, name));
    const std::string action = takes_path(option)      ? "compopt -o default; return"
                               : takes_adapter(option) ? "words=$(ls /sys/class/infiniband 2>/dev/null)"
                                                       : fmt::format("words='{}'", option.choices);
    cases += fmt::format("        {}) {} ;;\n", join(patterns, " | "), action);
  }
  return cases;
}

std::string bash_option_names(const CommandOutline& command) {
  std::vector<std::string> names;
  for (const OptionOutline& option : command.options)
    names.insert(names.end(), option.names.begin(), option.names.end());
  return join(names, " ");
}

/// For a specification of _arguments, inside single quotes.
std::string zsh_escaped(std::string_view text) {
  std::string escaped;
  for (const char each : text) {
    if (std::string_view("[]:\\\"$`").find(each) != std::string_view::npos) escaped += '\\';
    escaped += each == '\'' ? std::string_view("'\\''") : std::string_view(&each, 1);
  }
  return escaped;
}

std::string zsh_options(const CommandOutline& command, std::string_view indent) {
  std::string lines;
  for (const OptionOutline& option : command.options) {
    const std::string action = takes_path(option)       ? "_files"
                               : takes_adapter(option)  ? "{compadd /sys/class/infiniband/*(N:t)}"
                               : option.choices.empty() ? " "
                                                        : "(" + option.choices + ")";
    const std::string value = option.value.empty() ? "" : fmt::format(":{}:{}", zsh_escaped(option.value), action);
    for (const std::string& name : option.names) {
      const std::string_view equals = name.starts_with("--") && !value.empty() ? "=" : "";
      lines += fmt::format("{}'*{}{}[{}]{}'\n", indent, name, equals, zsh_escaped(option.help), value);
    }
  }
  return lines;
}

}  // namespace

std::string bash_completion(const CommandOutline& tool) {
  std::string commands, finders, value_cases;
  for (const CommandOutline& command : tool.commands) {
    commands += (commands.empty() ? "" : " ") + command.name;
    finders += fmt::format("            {0}) command={0} options+=' {1}'; break ;;\n", command.name,
                           bash_option_names(command));
    value_cases += bash_value_cases(command, command.name);
  }
  return fmt::format(R"(# shellcheck shell=bash
_{0}() {{
    local current=$2 previous=$3 command='' word words='' options='{1}'
    COMPREPLY=()
    [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        case $word in
{2}        esac
    done
    case $command:$previous in
{3}        *) if [[ $current == -* ]]; then words=$options; elif [[ $command ]]; then compopt -o default; else words='{4}'; fi ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -F _{0} {0}
)",
                     tool.name, bash_option_names(tool), finders, value_cases + bash_value_cases(tool, "*"), commands);
}

std::string zsh_completion(const CommandOutline& tool) {
  std::string finders, commands;
  for (const CommandOutline& command : tool.commands) {
    finders += fmt::format("        {}) options+=(\n{}        ); break ;;\n", command.name,
                           zsh_options(command, "            "));
    commands += fmt::format(R"({}\:"{}" )", command.name, zsh_escaped(command.summary));
  }
  return fmt::format(R"(#compdef {}
local word
local -a options=(
{})
for word in $words[2,CURRENT-1]; do
    case $word in
{}    esac
done
_arguments $options {}
)",
                     tool.name, zsh_options(tool, "    "), finders,
                     commands.empty() ? "" : "'1:command:((" + commands + "))' '*:file:_files'");
}

}  // namespace fabric_inspect::cli
