#include "ibwalk/survey.hpp"

#include "survey/counters.hpp"
#include "survey/firmware.hpp"

namespace fabric_inspect::cli {

void take_readings(Source& source, Fabric& fabric, const Selection& selection, Readings readings,
                   ProgressLine& progress) {
  if (source.scheduler() == nullptr) return;
  if (readings.firmware) survey_firmware(*source.scheduler(), fabric, selection.node_list(), progress.callback());
  if (readings.counters) {
    CounterReader reader(*source.scheduler());
    survey_counters(reader, fabric, selection.ports, progress.callback());
    survey_fec_counters(reader, fabric, selection.ports);
  }
}

}  // namespace fabric_inspect::cli
