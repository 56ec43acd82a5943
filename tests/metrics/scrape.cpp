#include "metrics/scrape.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "sim/sim_transport.hpp"

namespace fabric_inspect::test {
namespace {

constexpr Duration kInterval = std::chrono::seconds(15);

}  // namespace

Scrape::Scrape(std::string_view text) {
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with('#')) continue;
    const std::size_t blank = line.rfind(' ');
    const double value = std::stod(std::string(line.substr(blank)));
    EXPECT_TRUE(series.emplace(line.substr(0, blank), value).second) << "twice: " << line;
  }
}

std::vector<std::string> Scrape::labels(std::string_view name, std::string_view labels) const {
  const std::string family = std::string("infiniband_").append(name);
  std::vector<std::string> found;
  for (auto each = series.lower_bound(family); each != series.end() && each->first.starts_with(family); ++each) {
    const std::string rest = each->first.substr(family.size());
    if ((rest.empty() || rest.starts_with('{')) && rest.find(labels) != std::string::npos) found.push_back(rest);
  }
  return found;
}

std::vector<double> Scrape::values(std::string_view name, std::string_view labels) const {
  std::vector<double> found;
  for (const std::string& each : this->labels(name, labels)) {
    found.push_back(series.at(std::string("infiniband_").append(name).append(each)));
  }
  return found;
}

ExporterRig::ExporterRig(Fabric truth, std::string_view counters, const checks::FabricQuestion& question,
                         topology::Shard shard)
    : subnet(std::move(truth), clock),
      style_{.counters = metrics::parse_counter_choice(counters), .interval = kInterval, .shard = shard},
      question_(question) {
  restart();
}

void ExporterRig::restart() {
  const sim::FaultInjection injected{std::chrono::microseconds(20), std::chrono::microseconds(100)};
  monitor::MonitorOptions watch{
      .connect = [this, injected] { return std::make_unique<sim::SimTransport>(subnet, injected); },
      .selector = question_.selector,
      .shard = style_.shard,
      .readings = {ReadingKind::fec, ReadingKind::firmware},
      .starts_thoroughly = true};
  if (has_group(style_.counters, metrics::CounterGroup::details)) watch.readings.add(ReadingKind::error_details);
  sampler_ = monitor::fabric_sampler(watch, clock);
  exporter_.emplace(style_, question_);
  has_started_ = false;
}

Scrape ExporterRig::scrape(unsigned sweeps) {
  std::string text;
  for (unsigned i = 0; i < sweeps; ++i) {
    if (std::exchange(has_started_, true)) {
      for (const Instant due = clock.now() + kInterval; clock.now() < due;) sampler_->rest(due);
    } else {
      sampler_->start({}, {});
    }
    text.clear();
    metrics::Exposition out([&](std::string_view piece) { text += piece; });
    exporter_->write(out, sampler_->sweep(kInterval, {}));
    out.flush();
  }
  return Scrape(text);
}

std::string ExporterRig::at(PortRef port) const {
  const Guid guid = *subnet.truth().port(port).address->port_guid;
  return '{' + metrics::Labels("guid", to_string(guid)).add("port", std::to_string(port.port)).text();
}

}  // namespace fabric_inspect::test
