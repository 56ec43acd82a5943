// Options and subcommands. CLI11 does the work, behind this header, because it takes long to compile.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/words.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace fabric_inspect::cli {

/// Takes an option's text. It may throw an InputError, which then gets the option's name in front.
using Parser = std::function<void(const std::string&)>;

/// `into` is a std::string or an optional one.
Parser text(auto& into) {
  return [&into](const std::string& given) { into = given; };
}

/// Collects every value given.
Parser texts(std::vector<std::string>& into);

std::uint64_t parse_whole_number(const std::string& given, std::uint64_t least, std::uint64_t most);

/// Decimal, or hexadecimal after 0x.
template <std::integral Number>
Parser number(Number& into, std::uint64_t least, std::uint64_t most) {
  return [=, &into](const std::string& given) { into = static_cast<Number>(parse_whole_number(given, least, most)); };
}
template <std::integral Number>
Parser number(std::optional<Number>& into, std::uint64_t least, std::uint64_t most) {
  return [=, &into](const std::string& given) { into = static_cast<Number>(parse_whole_number(given, least, most)); };
}

/// Seconds, or a number with a unit: "0.5", "90s", "10m", "12h", "7d".
double parse_seconds(const std::string& given, double least, double most);

/// `into` is a double or an optional one.
Parser seconds(auto& into, double least, double most) {
  return [=, &into](const std::string& given) { into = parse_seconds(given, least, most); };
}

/// "500M" or "2G", in powers of 1,024.
Parser file_size(std::optional<std::uint64_t>& into);

/// One of an enumeration's words, in any letter case.
template <Worded Choice>
Choice parse_choice(const std::string& given) {
  for (const Choice choice : values_of<Choice>()) {
    if (lower_case(word(choice)) == lower_case(given)) return choice;
  }
  throw InputError("'" + given + "' is not one of " + join({kWords<Choice>.begin(), kWords<Choice>.end()}));
}

/// The lines "NAME = VALUE" of a file of options. A line without a value gives "true".
std::vector<std::pair<std::string, std::string>> read_settings(const std::string& text);

class Option {
 public:
  Option& required();
  /// May be given many times; a positional then takes all the arguments that are left.
  Option& repeatable();
  Option& excludes(const Option& other);
  Option& needs(const Option& other);
  /// The values that the shell completes.
  Option& suggest(std::span<const std::string_view> words);
  /// The heading under which --help lists it. An empty one leaves it to the manual.
  Option& group(const std::string& heading);

 private:
  friend class Command;
  explicit Option(CLI::Option* option) : option_(option) {}
  CLI::Option* option_;
};

/// A tool, or one of its subcommands. A tool's own options may also follow a subcommand.
class Command {
 public:
  Command subcommand(const std::string& name, const std::string& summary);
  /// Whether the user named this subcommand.
  bool chosen() const;
  /// Whether the user named any of its own.
  bool has_chosen_command() const;

  /// `names` is such as "-C,--ca".
  Option flag(const std::string& names, bool& into, const std::string& help);
  Option option(const std::string& names, const std::string& value_name, const Parser& parser, const std::string& help);
  /// A flag that calls the parser, with an empty text.
  Option action(const std::string& names, const Parser& parser, const std::string& help);
  /// Takes a value only after "=". Without one, the parser gets an empty text.
  Option flag_with_value(const std::string& names, const Parser& parser, const std::string& help);
  Option positional(const std::string& name, const Parser& parser, const std::string& help);

  /// Runs once the command line has been read.
  void when_parsed(std::function<void()> action);
  /// Gives an option these values, unless the tool lacks it, or the command line has it or one that excludes it.
  void fill(const std::string& name, const std::vector<std::string>& values);

  /// Lines that end --help.
  void examples(const std::vector<std::string>& lines);

 protected:
  explicit Command(CLI::App* app) : app_(app) {}
  CLI::App* app_;
};

class CommandLine : public Command {
 public:
  CommandLine(const std::string& tool, const std::string& summary);
  ~CommandLine();

  /// False where --help or --version was all that the user wanted. Throws InputError.
  bool parse(int argc, const char* const* argv);

 private:
  std::unique_ptr<CLI::App> owned_;
};

}  // namespace fabric_inspect::cli
