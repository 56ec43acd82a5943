#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "base/text.hpp"
#include "common/table.hpp"
#include "ibrtt/reports.hpp"

namespace fabric_inspect::rtt {
namespace {

using cli::Align;

std::string in_microseconds(Duration time) { return fmt::format("{:.2f}", to_seconds(time) * 1e6); }

std::string describe_route_end(const std::string& host, const verbs::AddressVector& route, const verbs::RouteEnd& end,
                               std::optional<unsigned> cpu) {
  std::vector<std::string> parts{host + " " + to_string(end.port)};
  if (route.link_layer == host::LinkLayer::infiniband) parts.push_back(fmt::format("LID {}", end.lid));
  if (route.is_global) parts.push_back(fmt::format("GID {} ({})", end.gid.index, to_string(end.gid.bits)));
  if (cpu) parts.push_back(fmt::format("CPU {}", *cpu));
  return join(parts);
}

void print_setup(std::ostream& out, const Setup& setup) {
  const verbs::AddressVector& route = setup.route;
  out << "From  " << describe_route_end(setup.near_host, route, route.near, setup.near_cpu) << '\n'
      << "To    " << describe_route_end(setup.far_host, route, route.far, setup.far_cpu) << '\n'
      << fmt::format("Over  {}, MTU {}, SL {}{}, P_Key {:#06x}, inline up to {} bytes\n", word(route.near.gid.type),
                     route.mtu, route.service_level,
                     route.traffic_class ? fmt::format(", traffic class {}", *route.traffic_class) : "", route.pkey,
                     setup.inline_bytes);
}

void print_round_trips(std::ostream& out, const std::vector<RoundTrips>& results) {
  out << "\nFull round trips, there and back, in microseconds\n";
  std::vector<cli::Column> columns{{"OPERATION"}};
  for (const char* heading : {"BYTES", "COUNT", "MIN", "MEDIAN", "P99", "P99.9", "MAX"}) {
    columns.push_back({heading, Align::right});
  }
  cli::Table table(std::move(columns));
  for (const auto& [test, times] : results) {
    table.add_row({test.operation, test.bytes, times.count, in_microseconds(times.min), in_microseconds(times.median),
                   in_microseconds(times.p99), in_microseconds(times.p999), in_microseconds(times.max)});
  }
  table.print(out);
}

void print_histogram(std::ostream& out, const RoundTrips& result) {
  constexpr std::uint64_t longest_bar = 40;
  const std::vector<Bin>& bins = result.times.histogram;
  const std::uint64_t most = std::ranges::max(bins, {}, &Bin::count).count;
  out << fmt::format("\n{}, {}\n", word(result.test.operation), counted(result.test.bytes, "byte"));
  cli::Table table({{"", Align::right}, {""}, {"", Align::right}, {"", Align::right}, {""}});
  for (const Bin& bin : bins) {
    table.add_row({in_microseconds(bin.from), "to", in_microseconds(bin.to) + " us", bin.count,
                   std::string((bin.count * longest_bar + most - 1) / most, '#')});
  }
  table.print(out, 2);
}

void print_streams(std::ostream& out, const std::vector<Bandwidth>& streams, std::optional<double> link) {
  out << "\nStreaming, "
      << (link ? "on a link that carries " + describe_figure(*link, Metric::bandwidth) : "on a link of unknown rate")
      << '\n';
  cli::Table table({{"OPERATION"},
                    {"BYTES", Align::right},
                    {"COUNT", Align::right},
                    {"BANDWIDTH", Align::right},
                    {"OF LINK", Align::right}});
  for (const Bandwidth& stream : streams) {
    const double rate = stream.bytes_per_second();
    table.add_row({stream.test.operation, stream.test.bytes, stream.messages, describe_figure(rate, Metric::bandwidth),
                   link ? cli::Cell(fmt::format("{:.1f}%", 100 * rate / *link)) : std::nullopt});
  }
  table.print(out);
}

}  // namespace

void print_measurements(std::ostream& out, const Measurements& measurements, bool with_histograms) {
  print_setup(out, measurements.setup);
  if (!measurements.round_trips.empty()) print_round_trips(out, measurements.round_trips);
  for (const RoundTrips& result : measurements.round_trips) {
    if (with_histograms) print_histogram(out, result);
  }
  if (!measurements.streams.empty())
    print_streams(out, measurements.streams, measurements.setup.route.bytes_per_second);
}

}  // namespace fabric_inspect::rtt
