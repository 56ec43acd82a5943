// The documents of docs/schemas/rtt*.schema.json.
#include "ibrtt/reports.hpp"
#include "json/writer.hpp"

namespace fabric_inspect::rtt {
namespace {

void write_problem(json::Writer& json, const std::optional<verbs::Problem>& problem) {
  if (!problem) return json.member("failure", std::nullopt);
  json.object("failure", [&] {
    json.member("cause", problem->cause);
    json.member("detail", problem->detail);
  });
}

void write_port_name(json::Writer& json, const std::optional<verbs::PortName>& name) {
  json.member("adapter", name ? std::optional(name->device) : std::nullopt);
  json.member("port", name ? std::optional(name->number) : std::nullopt);
}

void write_setup(json::Writer& json, const Setup& setup) {
  const verbs::AddressVector& route = setup.route;
  const auto write_end = [&](const char* name, const auto& host, const verbs::RouteEnd& end, const auto& cpu) {
    json.object(name, [&] {
      json.member("host", host);
      write_port_name(json, end.port);
      json.member("lid", assigned_lid(end.lid));
      json.member("gid", to_string(end.gid.bits));
      json.member("gid_index", end.gid.index);
      json.member("cpu", cpu);
    });
  };
  write_end("local", setup.near_host, route.near, setup.near_cpu);
  write_end("peer", setup.far_host, route.far, setup.far_cpu);
  json.member("link_layer", route.link_layer);
  json.member("gid_type", route.near.gid.type);
  json.member("mtu", route.mtu);
  json.member("sl", route.service_level);
  json.member("tclass", route.is_global ? std::optional(route.traffic_class.value_or(0)) : std::nullopt);
  json.member("pkey", route.pkey);
  json.member("inline_bytes", setup.inline_bytes);
  json.member("link_bytes_per_second", route.bytes_per_second);
}

void write_test(json::Writer& json, const Test& test) {
  json.member("operation", test.operation);
  json.member("bytes", test.bytes);
}

void write_distribution(json::Writer& json, const Distribution& times) {
  json.member("count", times.count);
  json.object("round_trip_ns", [&] {
    json.member("min", times.min.count());
    json.member("median", times.median.count());
    json.member("p99", times.p99.count());
    json.member("p999", times.p999.count());
    json.member("max", times.max.count());
  });
  json.objects("histogram", times.histogram, [&](const Bin& bin) {
    json.member("from_ns", bin.from.count());
    json.member("to_ns", bin.to.count());
    json.member("count", bin.count);
  });
}

/// A host, an adapter or a rail. An adapter that a host lacks goes by its rail's name.
void write_place(json::Writer& json, const Job& job, std::optional<unsigned> rank, std::optional<unsigned> rail) {
  json.member("rank", rank);
  json.member("host", rank ? job.members[*rank].host : std::nullopt);
  json.member("rail", rail);
  if (!rail) return write_port_name(json, std::nullopt);
  const Rail& its_rail = job.rails[*rail];
  write_port_name(json, rank ? its_rail.ports[*rank].value_or(its_rail.name) : its_rail.name);
}

void write_finding(json::Writer& json, const Job& job, const Finding& finding) {
  json.member("cause", finding.fault);
  write_place(json, job, finding.rank, finding.rail);
  if (finding.peer_rail) {
    json.object("peer", [&] { write_place(json, job, finding.peer_rank, finding.peer_rail); });
  } else {
    json.member("peer", std::nullopt);
  }
  json.member("detail", finding.detail);
}

void write_outcome(json::Writer& json, const Job& job, const Outcome& outcome) {
  write_place(json, job, outcome.pair.origin.rank, outcome.pair.origin.rail);
  json.object("peer", [&] { write_place(json, job, outcome.pair.echo.rank, outcome.pair.echo.rail); });
  if (outcome.figures.round_trip_ns) {
    json.object("round_trip_ns", [&] {
      json.member("median", outcome.figures.round_trip_ns);
      json.member("p99", outcome.figures.p99_ns);
    });
  } else {
    json.member("round_trip_ns", std::nullopt);
  }
  json.member("bytes_per_second", outcome.figures.bytes_per_second);
  json.member("link_bytes_per_second", outcome.figures.link_bytes_per_second);
  json.member("repeated", outcome.is_repeated);
  write_problem(json, outcome.problem);
}

}  // namespace

void write_measurements(std::ostream& out, const Measurements& measurements) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/rtt/1");
    json.member("complete", !measurements.problem);
    write_problem(json, measurements.problem);
    write_setup(json, measurements.setup);
    json.objects("results", measurements.round_trips, [&](const RoundTrips& result) {
      write_test(json, result.test);
      write_distribution(json, result.times);
    });
    json.objects("bandwidth", measurements.streams, [&](const Bandwidth& stream) {
      write_test(json, stream.test);
      json.member("count", stream.messages);
      json.member("seconds", to_seconds(stream.elapsed));
      json.member("bytes_per_second", stream.bytes_per_second());
    });
  });
}

void write_matrix(std::ostream& out, const MatrixReport& report) {
  const Job& job = report.job;
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/rtt-matrix/1");
    json.member("complete", report.verdict.is_complete);
    write_test(json, report.test);
    json.objects("findings", report.verdict.findings, [&](const Finding& each) { write_finding(json, job, each); });
    json.objects("untested", report.verdict.untested, [&](End end) { write_place(json, job, end.rank, end.rail); });
    json.objects("ranks", job.members, [&](const Member& member) {
      json.member("rank", &member - job.members.data());
      json.member("host", member.host);
      json.member("presence", member.presence);
      write_problem(json, member.problem);
    });
    json.objects("rails", job.rails, [&](const Rail& rail) {
      json.member("rail", &rail - job.rails.data());
      write_port_name(json, rail.name);
      json.member("link_layer", rail.link_layer);
    });
    json.objects("pairs", job.outcomes, [&](const Outcome& outcome) { write_outcome(json, job, outcome); });
  });
}

void write_topology(std::ostream& out, const host::Machine& machine) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/rtt-topology/1");
    json.member("host", machine.host);
    json.objects("adapters", machine.adapters, [&](const host::AdapterPlace& adapter) {
      json.member("name", adapter.name);
      json.member("pci_address", adapter.pci_address);
      json.member("pcie_bytes_per_second", adapter.pcie_bytes_per_second);
      json.values("numa_nodes", adapter.numa_nodes);
      json.values("cpus", adapter.near_cpus);
      json.member("gpu_nearness", adapter.gpu_nearness);
      json.objects("nearest_gpus", adapter.nearest_gpus, [&](const host::Gpu& gpu) {
        json.member("pci_address", gpu.pci_address);
        json.member("name", gpu.name);
        json.member("model", gpu.model);
      });
    });
  });
}

}  // namespace fabric_inspect::rtt
