// Shell completions, written from the same options that the tools parse.
#pragma once

#include <string>
#include <vector>

namespace fabric_inspect::cli {

struct OptionOutline {
  std::vector<std::string> names;  // "-C", "--ca"
  std::string value;               // "NAME"; empty for a flag
  std::string choices;             // with blanks between them
  std::string help;
};

struct CommandOutline {
  std::string name;
  std::string summary;
  std::vector<OptionOutline> options;
  std::vector<CommandOutline> commands;
};

std::string bash_completion(const CommandOutline& tool);
std::string zsh_completion(const CommandOutline& tool);

}  // namespace fabric_inspect::cli
