#include "monitor/live/monitor_options.hpp"

#include "source/source.hpp"

namespace fabric_inspect::monitor {

MonitorOptions options_of(source::Source& source) {
  return {.connect = [&source] { return source.connect(); },
          .keys = [&source] { return source.keys(); },
          .note_other_fabrics = [&source](const Fabric& walked) { return source.note_on_other_fabrics(walked); },
          .limits = source.options().limits,
          .source = source.demo() != nullptr ? Provenance::demo : Provenance::live,
          .names = source.names(),
          .selector = source.options().selector};
}

}  // namespace fabric_inspect::monitor
