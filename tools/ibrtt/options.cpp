#include "ibrtt/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/command_line.hpp"
#include "common/source_options.hpp"
#include "model/naming.hpp"
#include "model/partition.hpp"
#include "rtt/sizes.hpp"

namespace fabric_inspect::rtt {
namespace {

using Modes = Choices<Mode>;
constexpr Modes kOnePair{Mode::client, Mode::loopback};
constexpr Modes kMeasuring{Mode::client, Mode::loopback, Mode::matrix};
constexpr Modes kOnAdapters{Mode::client, Mode::loopback, Mode::matrix, Mode::serve};
constexpr Modes kOverTcp{Mode::client, Mode::matrix, Mode::serve};
constexpr double kDay = 86'400;

/// An option, and the modes that take it. One without help is left to the manual.
struct OptionRow {
  const char* names;
  const char* value_name;
  Modes modes;
  cli::Parser parser;
  const char* help = "";
};

struct FlagRow {
  const char* names;
  Modes modes;
  bool* into;
  const char* help = "";
};

cli::Parser operations_into(std::vector<verbs::Operation>& into) {
  return [&into](const std::string& given) {
    for (const std::string_view piece : split(given, ", ")) {
      const auto operation = cli::parse_choice<verbs::Operation>(std::string(piece));
      if (std::ranges::count(into, operation) == 0) into.push_back(operation);
    }
    if (into.empty()) throw InputError("no operation is given", "write send, write or read");
  };
}

cli::Parser mtu_into(std::optional<unsigned>& into) {
  return [&into](const std::string& given) {
    into = parse_size(given);
    if (!verbs::is_mtu(*into)) throw InputError("'" + given + "' is not one of 256, 512, 1024, 2048, 4096");
  };
}

cli::Parser factor_into(std::optional<double>& into) {
  return [&into](const std::string& given) {
    const char* end = given.data() + given.size();
    const bool is_number = std::from_chars(given.data(), end, into.emplace()).ptr == end;
    if (!is_number || !(into > 1 && into <= 1e6)) {
      throw InputError("'" + given + "' is not a number above 1 and up to 1000000");
    }
  };
}

/// Also "mlx5_0:1", as ibrtt and UCX write a port.
cli::Parser device_into(verbs::PortWish& into) {
  return [&into](const std::string& given) {
    const auto [name, port, label] = split_port(given);
    into.device = name;
    if (port) into.number = *port;
  };
}

std::vector<OptionRow> option_rows(Options& o) {
  using cli::number, cli::seconds, cli::text;
  return {
      {"-C,--ca", "NAME", kOnAdapters, device_into(o.route.near), "The local adapter"},
      {"-P,--port", "N", kOnAdapters, number(o.route.near.number, 1, 254), "Its port"},
      {"--gid-index", "N", kOnAdapters, number(o.route.near.gid_index, 0, 255)},
      {"--peer-ca", "NAME", kOnePair, device_into(o.route.far), "The other end's adapter"},
      {"--peer-port", "N", kOnePair, number(o.route.far.number, 1, 254)},
      {"--peer-gid-index", "N", kOnePair, number(o.route.far.gid_index, 0, 255)},
      {"--operation", "NAME", kMeasuring, operations_into(o.operations), "send, write or read"},
      {"-s,--size", "BYTES", kMeasuring, [&o](const std::string& given) { o.sizes = parse_sizes(given); },
       "Of a message, such as 4K; between two ends also a sweep: 8-1M"},
      {"-n,--iterations", "N", kMeasuring, number(o.count, 1, 10'000'000), "Round trips in each test"},
      {"--duration", "TIME", kMeasuring, seconds(o.duration, 0.001, 3600)},
      {"--mtu", "BYTES", kMeasuring, mtu_into(o.route.mtu)},
      {"--inline", "BYTES", kMeasuring, number(o.inline_bytes, 0, 4096)},
      {"--sl", "N", kMeasuring, number(o.route.service_level, 0, 15)},
      {"--tclass", "N", kMeasuring, number(o.route.traffic_class, 0, 255), "The traffic class, as NCCL_IB_TC"},
      {"--pkey", "KEY", kMeasuring,
       [&o](const std::string& given) { o.route.pkey = raw(cli::parse_pkey_option(given)); }},
      {"--leader", "HOST", {Mode::matrix}, text(o.leader), "Where rank 0 runs; Slurm says so itself"},
      {"--rail", "PATTERN", {Mode::matrix}, text(o.rail), "Only adapters such as 'mlx5_[0-3]'"},
      {"--rounds", "N", {Mode::matrix}, number(o.rounds, 1, 1000), "Partners for each adapter"},
      {"--slow-factor", "X", {Mode::matrix}, factor_into(o.slow_factor)},
      {"--tcp-port", "N", kOverTcp, number(o.tcp_port, 0, 65535), "The control port"},
      {"--listen", "ADDRESS", {Mode::serve, Mode::matrix}, text(o.listen_address), "Listen on this address alone"},
      {"--secret-file", "FILE", kOverTcp, text(o.secret_file), "A secret that all ends share; or set IBRTT_SECRET"},
      {"--wait", "TIME", {Mode::client, Mode::matrix}, seconds(o.wait, 0, kDay)},
      {"-t,--timeout", "MS", kOnAdapters, number(o.timeout_ms, 100, 3'600'000)},
      {"--idle", "TIME", {Mode::serve}, seconds(o.idle, 0.1, 365 * kDay), "Leave after so long without a client (5m)"},
      {"--max-time", "TIME", {Mode::serve}, seconds(o.max_time, 0.1, 7 * kDay), "For each client (10m)"},
      {"--max-size",
       "BYTES",
       {Mode::serve},
       [&o](const std::string& given) { o.max_size = parse_size(given); },
       "Of a client's messages (64M)"},
      {"--xml", "FILE", {Mode::topology}, text(o.xml), "A file from lstopo, in place of this machine"},
  };
}

std::vector<FlagRow> flag_rows(Options& o) {
  return {
      {"--bandwidth", kMeasuring, &o.bandwidth, "Also fill the link with writes and reads"},
      {"--histogram", kOnePair, &o.histogram},
      {"--cross-rail", {Mode::matrix}, &o.cross_rail, "Also between different rails"},
      {"--json", {Mode::client, Mode::loopback, Mode::matrix, Mode::topology}, &o.json, "Print JSON"},
  };
}

std::vector<cli::Command> add_commands(cli::CommandLine& line) {
  std::vector<cli::Command> commands{
      static_cast<cli::Command&>(line), line.subcommand("serve", "Answer 'ibrtt HOST'"),
      line.subcommand("loopback", "Measure between two queue pairs of this host"),
      line.subcommand("matrix", "Find the slow host of a job, under srun or mpirun"),
      line.subcommand("topology", "Show each adapter's NUMA node, PCIe link and nearest GPUs")};
  commands[0].examples({"ssh node02 ibrtt serve & ibrtt node02 --wait 10", "ibrtt loopback --size 8-1M",
                        "srun --ntasks-per-node=1 ibrtt matrix --bandwidth"});
  commands[1].examples({"ibrtt serve", "ibrtt serve --listen 10.1.0.2 --secret-file ~/.ibrtt --idle 8h"});
  commands[2].examples({"ibrtt loopback", "ibrtt loopback -C mlx5_0 --peer-ca mlx5_1 --bandwidth"});
  commands[3].examples({"srun --ntasks-per-node=1 ibrtt matrix", "mpirun -ppn 1 ibrtt matrix --leader node01"});
  commands[4].examples({"ibrtt topology", "ssh node02 lstopo --of xml | ibrtt topology --xml -"});
  return commands;
}

void check_belongs(std::string_view names, Modes modes, Mode mode) {
  if (modes.has(mode)) return;
  const std::string_view name = names.substr(names.rfind(',') + 1);
  throw InputError(fmt::format("'ibrtt {}' does not take {}", word(mode), name),
                   mode == Mode::serve && modes.has(Mode::client) ? "give it to the client, which tells the server"
                                                                  : "see 'man ibrtt'");
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options options;
  cli::CommandLine line("ibrtt", "Measures full round trips over verbs, on InfiniBand or RoCE.");
  line.positional("HOST", cli::text(options.host), "Where 'ibrtt serve' runs");
  std::vector<cli::Command> commands = add_commands(line);
  // A command lists its own options in its help. The tool itself knows all, to say where a misplaced one belongs.
  const auto declare = [&](const auto& row, auto add_to) {
    for (const Mode mode : values_of<Mode>()) {
      if (mode != Mode::client && !row.modes.has(mode)) continue;
      cli::Option option = add_to(commands[static_cast<std::size_t>(mode)]);
      if (*row.help == '\0' || !row.modes.has(mode)) option.group("");
    }
  };
  const std::vector<OptionRow> rows = option_rows(options);
  const std::vector<FlagRow> flags = flag_rows(options);
  std::vector<const OptionRow*> given;
  for (const OptionRow& row : rows) {
    const cli::Parser noting = [&](const std::string& text) {
      given.push_back(&row);
      row.parser(text);
    };
    declare(row, [&](cli::Command& command) {
      cli::Option option = command.option(row.names, row.value_name, noting, row.help);
      return std::string_view(row.names) == "--operation" ? option.repeatable() : option;
    });
  }
  for (const FlagRow& row : flags) {
    declare(row, [&](cli::Command& command) { return command.flag(row.names, *row.into, row.help); });
  }
  if (!line.parse(argc, argv)) return std::nullopt;

  for (const Mode mode : values_of<Mode>()) {
    if (commands[static_cast<std::size_t>(mode)].chosen()) options.mode = mode;
  }
  for (const OptionRow* row : given) check_belongs(row->names, row->modes, options.mode);
  for (const FlagRow& row : flags) {
    if (*row.into) check_belongs(row.names, row.modes, options.mode);
  }
  if (options.mode == Mode::client && !options.host) {
    throw InputError("name a host, or one of serve, loopback, matrix and topology", "see 'ibrtt --help'");
  }
  if (options.mode != Mode::client && options.host) {
    throw InputError(fmt::format("'ibrtt {}' does not take a host ('{}')", word(options.mode), *options.host));
  }
  return options;
}

}  // namespace fabric_inspect::rtt
