#pragma once

#include <optional>
#include <string>

#include "base/listener.hpp"
#include "common/check_options.hpp"
#include "metrics/exporter.hpp"
#include "monitor/live/monitor_options.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

struct MetricsOptions {
  source::SourceOptions source;
  CheckOptions checks;
  metrics::Style style;
  std::optional<std::string> output;
  bool skips_firmware = false;
  Endpoint listen{"127.0.0.1", 9315};
  double client_timeout_seconds = 30;
};

/// Nothing where the user wanted only help. Throws InputError.
std::optional<MetricsOptions> parse_metrics_options(int argc, char** argv);

/// Throws InputError for an ignore file that cannot be read.
metrics::Exporter exporter_of(const MetricsOptions& options);

/// It reads what the chosen series need, and no more.
monitor::MonitorOptions watch_for(source::Source& source, const MetricsOptions& options);

}  // namespace fabric_inspect::cli
