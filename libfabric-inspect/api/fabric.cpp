// Copies the model into the public types, so that the model stays free to change.
#include "model/fabric.hpp"

#include <fabric-inspect/fabric.hpp>

#include <algorithm>

#include "base/error.hpp"
#include "jobs/host_list.hpp"
#include "model/counters.hpp"
#include "saved/snapshot.hpp"
#include "source/source.hpp"

namespace fabric_inspect::v1 {
namespace {

namespace inner = ::fabric_inspect;

std::optional<std::string> text_of(const auto& value) {
  return value ? std::optional(std::string(word(*value))) : std::nullopt;
}

auto number_of(const auto& value) { return value ? std::optional(raw(*value)) : std::nullopt; }

std::optional<PortRef> publish(std::optional<inner::PortRef> ref) {
  return ref ? std::optional(PortRef{ref->node, ref->port}) : std::nullopt;
}

Port publish(const inner::Port& port) {
  const LinkEnd& link = port.link;
  Port result{.number = port.number,
              .guid = number_of(port.address->port_guid),
              .lid = number_of(port.address->lid),
              .state = text_of(link.state),
              .physical_state = text_of(link.physical_state),
              .width = text_of(link.width),
              .speed = text_of(link.speed),
              .peer = publish(port.peer),
              .counters_missing = text_of(port.counters.missing())};
  if (link.rate()) result.bytes_per_second = data_bytes_per_second(*link.rate());
  if (!port.counters) return result;
  result.counters_read_at = port.counters->read_at;
  const CounterValues& values = port.counters->values;
  for (const inner::Counter counter : kCounters) {
    if (values.has(counter))
      result.counters.emplace(info(counter).key,
                              Counter{*values[counter], values.is_saturated(counter), is_error(counter)});
  }
  return result;
}

Node publish(const inner::Node& node) {
  Node result{.guid = raw(node.id.guid),
              .instance = node.id.instance,
              .kind = std::string(word(node.kind)),
              .name = node.label(),
              .description = node.description,
              .host = std::optional<std::string>(node.host()),
              .model = node.model()};
  if (node.firmware) result.firmware_version = to_string(node.firmware->version);
  if (node.firmware && !node.firmware->psid.empty()) result.psid = node.firmware->psid;
  for (const inner::Port& port : node.ports) result.ports.push_back(publish(port));
  return result;
}

source::SourceOptions source_options(const Options& options, const std::optional<std::string>& path) {
  if (options.port > 254U) throw InputError("the port must be from 0 to 254");
  if (options.timeout.count() < 1 || options.timeout > std::chrono::minutes(1) || options.retries > 20) {
    throw InputError("the timeout must be from 1 ms to a minute, with at most 20 retries");
  }
  source::SourceOptions source{.from = path, .demo = options.demo && !path, .name_map = options.node_name_map};
  source.port = {options.ca, std::optional<PortNumber>(options.port)};
  source.limits.retry = {options.timeout, options.retries};
  if (options.hosts) source.selector.hosts = jobs::read_host_list(*options.hosts);
  source.selector.rail = options.rail;
  source.keys = options.keys;
  if (options.pkey) source.partition = PartitionKey{*options.pkey};
  return source;
}

inner::Fabric inspect(const Options& options, const std::optional<std::string>& path) try {
  source::Source source(source_options(options, path));
  inner::Fabric fabric = source.read();
  const topology::Selection selection = source.select(fabric);
  ReadingKinds readings;
  if (options.firmware) readings.add(readings_of_option("--firmware"));
  if (options.counters) readings.add(readings_of_option("--counters"));
  source.take_readings(fabric, selection, readings);
  if (!source.options().selector.selects_all()) topology::narrow(fabric, selection);
  return fabric;
} catch (const inner::InputError& error) {
  throw InputError(error.what());
} catch (const inner::AccessError& error) {
  throw AccessError(error.what());
}

}  // namespace

struct Fabric::Content {
  explicit Content(inner::Fabric inspected) : model(std::move(inspected)) {
    for (const inner::Node& node : model.nodes) nodes.push_back(publish(node));
    for (const inner::Gap& gap : model.gaps)
      gaps.push_back({publish(gap.at), std::string(word(gap.cause)), describe(model, gap)});
  }

  inner::Fabric model;
  std::vector<Node> nodes;
  std::vector<Gap> gaps;
};

Fabric::Fabric(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

Fabric Fabric::walk(const Options& options) {
  return Fabric(std::make_shared<Content>(inspect(options, std::nullopt)));
}

Fabric Fabric::open(const std::string& path, const Options& options) {
  return Fabric(std::make_shared<Content>(inspect(options, path)));
}

const std::vector<Node>& Fabric::nodes() const { return content_->nodes; }
const std::vector<Gap>& Fabric::gaps() const { return content_->gaps; }
bool Fabric::is_complete() const { return content_->model.is_complete(); }
const Node& Fabric::node(PortRef ref) const { return nodes().at(ref.node); }

const Port& Fabric::port(PortRef ref) const {
  const std::vector<Port>& ports = node(ref).ports;
  const auto found = std::ranges::find(ports, ref.port, &Port::number);
  if (found == ports.end()) throw std::out_of_range(node(ref).name + " has no port " + std::to_string(ref.port));
  return *found;
}

const Node* Fabric::find(std::uint64_t guid, unsigned instance) const {
  const auto index = content_->model.find({Guid{guid}, instance});
  return index ? &nodes()[*index] : nullptr;
}

void Fabric::write_json(std::ostream& out) const { saved::write_snapshot(out, content_->model); }

std::optional<double> per_second(const Port& before, const Port& after, std::string_view counter) {
  const auto from = before.counters.find(counter), to = after.counters.find(counter);
  const std::optional<inner::Counter> known = counter_by_key(counter);
  if (!known || from == before.counters.end() || to == after.counters.end()) return std::nullopt;
  CounterValues earlier, later;
  earlier.set(*known, from->second.value, from->second.is_saturated);
  later.set(*known, to->second.value, to->second.is_saturated);
  const std::optional<std::uint64_t> risen = exact_rise(earlier, later, *known);
  if (!risen) return std::nullopt;
  if (!before.counters_read_at || after.counters_read_at <= before.counters_read_at) return std::nullopt;
  const double unit = counter == "tx_data" || counter == "rx_data" ? kBytesPerDataUnit : 1;
  return unit * static_cast<double>(*risen) / to_seconds(*after.counters_read_at - *before.counters_read_at);
}

}  // namespace fabric_inspect::v1
