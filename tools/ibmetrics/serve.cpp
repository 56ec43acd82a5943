#include <fmt/format.h>

#include "common/capture_option.hpp"
#include "common/stop_signals.hpp"
#include "ibmetrics/commands.hpp"
#include "ibmetrics/status_log.hpp"
#include "metrics/http_routes.hpp"
#include "monitor/live/fabric_sampler.hpp"
#include "monitor/live/monitor.hpp"

namespace fabric_inspect::cli {
namespace {

/// Cut short by a request to stop, which must not wait for the text of a large fabric.
std::shared_ptr<const http::GzipText> compressed_metrics(metrics::Exporter& exporter,
                                                         const std::shared_ptr<const monitor::Sweep>& sweep) {
  auto text = std::make_shared<http::GzipText>();
  metrics::Exposition out([&](std::string_view piece) {
    if (!is_stop_requested()) text->append(piece);
  });
  exporter.write(out, sweep);
  out.flush();
  return text;
}

std::string describe_served(const MetricsOptions& options) {
  const bool is_demo = options.source.demo;
  if (options.style.shard.is_whole()) return is_demo ? "a simulated fabric on " : "";
  return fmt::format("shard {} {}on ", to_string(options.style.shard), is_demo ? "of a simulated fabric " : "");
}

}  // namespace

Exit serve(const MetricsOptions& options) {
  catch_stop_signals();
  metrics::Exporter exporter = exporter_of(options);
  source::Source source(options.source);
  monitor::MonitorOptions watch = watch_for(source, options);
  watch.keys = [&] {
    auto keys = source.keys();
    if (const auto problem = source.take_key_problem()) warn("the last keys stay in use: " + *problem);
    return keys;
  };

  const Listener listener = listen_at(options.listen);
  metrics::HttpRoutes routes(system_clock());
  std::optional<http::Server> server;
  // Early scrapers wait in the socket's queue for a first sweep that is quick, rather than being turned away.
  const Instant latest_opening = system_clock().now() + std::chrono::seconds(5);

  monitor::Monitor monitor(monitor::fabric_sampler(watch, system_clock()), options.style.interval);
  metrics::Status status{.version = FABRIC_INSPECT_VERSION,
                         .source = watch.source,
                         .interval = options.style.interval,
                         .shard = options.style.shard};
  StatusLog log;
  while (!is_stop_requested()) {
    const std::shared_ptr<const monitor::Sweep> sweep = monitor.next(std::chrono::milliseconds(100));
    if (sweep) {
      ++status.sweeps;
      status.outage = sweep->outage;
      status.sweep_time = from_seconds(sweep->seconds);
      auto text = compressed_metrics(exporter, sweep);
      if (is_stop_requested()) break;
      routes.publish({std::move(text), status, sweep->began + status.sweep_time});
    }
    if (!server && (sweep || system_clock().now() >= latest_opening)) {
      server.emplace(listener.socket, from_seconds(options.client_timeout_seconds),
                     [&](std::string_view path) { return routes.get(path); });
      warn(fmt::format("serving {}http://{}/metrics", describe_served(options), to_string(listener.endpoint)));
    }
    warn_if_capture_ended();
    if (sweep) log.note(*sweep);
    if (sweep && status.sweeps == 1 && sweep->topology->other_fabrics) warn(*sweep->topology->other_fabrics);
  }
  return Exit::clean;
}

}  // namespace fabric_inspect::cli
