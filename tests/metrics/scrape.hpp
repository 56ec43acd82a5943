#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/exporter.hpp"
#include "monitor/live/fabric_sampler.hpp"
#include "sim/subnet.hpp"
#include "support/virtual_clock.hpp"

namespace fabric_inspect::test {

/// The text format, read back. A series that appears twice fails the test.
class Scrape {
 public:
  explicit Scrape(std::string_view text);

  /// The values of the series that are named infiniband_NAME, and whose labels hold the text.
  std::vector<double> values(std::string_view name, std::string_view labels = "") const;
  /// Their label sets, as spelt.
  std::vector<std::string> labels(std::string_view name, std::string_view labels = "") const;

  std::map<std::string, double> series;
};

/// An exporter on a simulated subnet, with a virtual clock.
class ExporterRig {
 public:
  explicit ExporterRig(Fabric truth, std::string_view counters = "default", const checks::FabricQuestion& question = {},
                       topology::Shard shard = {});

  /// As a new process, which knows nothing of the past.
  void restart();

  /// The first call sweeps at once. Later ones give the last of so many sweeps, 15 s apart.
  Scrape scrape(unsigned sweeps = 1);

  /// How the labels of a port's series start.
  std::string at(PortRef port) const;

  VirtualClock clock;
  sim::Subnet subnet;

 private:
  metrics::Style style_;
  checks::FabricQuestion question_;
  std::unique_ptr<monitor::Sampler> sampler_;
  std::optional<metrics::Exporter> exporter_;
  bool has_started_ = false;
};

}  // namespace fabric_inspect::test
