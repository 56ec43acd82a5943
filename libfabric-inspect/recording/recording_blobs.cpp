#include <sstream>

#include "recording/recording_file.hpp"
#include "saved/snapshot.hpp"
#include "saved/snapshot_readings.hpp"

namespace fabric_inspect::recording {
namespace {

std::string json_object(auto write_members) {
  std::ostringstream text;
  json::Writer json(text, json::Writer::Layout::one_line);
  json.object([&] { write_members(json); });
  return std::move(text).str();
}

}  // namespace

std::string encode_topology(const monitor::Topology& topology) {
  return json_object([&](json::Writer& json) {
    saved::write_snapshot_members(json, topology.fabric);
    json.array("watched", [&] {
      for (const PortRef ref : topology.ports) json.value(std::uint64_t{ref.node} << 8 | ref.port);
    });
  });
}

monitor::Topology decode_topology(std::string text, const std::string& name) {
  const json::Document document(std::move(text), name);
  monitor::Topology topology{saved::read_snapshot(document)};
  for (const json::Value& item : document.root()["watched"].items()) {
    const auto number = item.as<std::uint32_t>();
    const PortRef ref{number >> 8, static_cast<PortNumber>(number)};
    const bool exists =
        ref.node < topology.fabric.nodes.size() && topology.fabric.node(ref).find_port(ref.port) != nullptr;
    if (!exists || (!topology.ports.empty() && ref <= topology.ports.back())) item.reject("is not the next port");
    topology.ports.push_back(ref);
  }
  return topology;
}

std::string encode_jobs(const monitor::JobList& list) {
  return json_object([&](json::Writer& json) {
    json.member("problem", list.problem);
    json.objects("jobs", list.jobs, [&](const jobs::Job& job) {
      json.member("id", job.id);
      json.member("user", job.user);
      json.member("name", job.name);
      json.values("hosts", job.hosts);
      if (job.started) json.member("started", job.started);
    });
  });
}

monitor::JobList decode_jobs(std::string text, const std::string& name) {
  const json::Document document(std::move(text), name);
  monitor::JobList list{.problem = document.root().maybe<std::string>("problem")};
  for (const json::Value& item : document.root()["jobs"].items()) {
    jobs::Job& job = list.jobs.emplace_back(
        jobs::Job{item["id"].as<std::string>(), item["user"].as<std::string>(), item["name"].as<std::string>()});
    for (const json::Value& host : item["hosts"].items()) job.hosts.push_back(host.as<std::string>());
    job.started = item.maybe<WallTime>("started");
  }
  return list;
}

std::string encode_slow_samples(const monitor::SlowSamples::Changes& changes) {
  return json_object([&](json::Writer& json) {
    json.objects("places", changes, [&](const auto& change) {
      const auto& [place, sample] = change;
      json.identity(place.node);
      json.member("port", place.port);
      if (sample.boot_time) json.member("boot_time", sample.boot_time);
      saved::write_slow_readings(json, sample.gauges, sample.firmware);
    });
  });
}

monitor::SlowSamples::Changes decode_slow_samples(std::string text, const std::string& name) {
  const json::Document document(std::move(text), name);
  monitor::SlowSamples::Changes changes;
  for (const json::Value& item : document.root()["places"].items()) {
    monitor::SlowSample& sample = changes[{item.identity(), item["port"].as<PortNumber>()}];
    sample.boot_time = item.maybe<WallTime>("boot_time");
    saved::read_slow_readings(item, sample.gauges, sample.firmware);
  }
  return changes;
}

}  // namespace fabric_inspect::recording
