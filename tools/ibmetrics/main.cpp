#include "ibmetrics/commands.hpp"

int main(int argc, char** argv) {
  using namespace fabric_inspect::cli;
  return run("ibmetrics", [&] {
    const std::optional<MetricsOptions> options = parse_metrics_options(argc, argv);
    if (!options) return Exit::clean;
    return options->style.is_run_once ? export_once(*options) : serve(*options);
  });
}
