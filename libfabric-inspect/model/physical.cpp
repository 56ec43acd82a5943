#include "model/physical.hpp"

#include <cmath>

namespace fabric_inspect {

std::optional<ModuleKind> kind_of_module(const Gauges& module) {
  return from_word<ModuleKind>(module.text(Gauge::module_kind).value_or(""));
}

double dbm_of_microwatts(double microwatts) {
  return microwatts > 0.1 ? std::round(1000 * std::log10(microwatts / 1000)) / 100 + 0.0 : kNoLightDbm;
}

std::string_view cable_serial(std::string_view module_serial) {
  const std::size_t size = module_serial.size();
  const bool is_branch =
      size > 2 && module_serial[size - 2] == '-' && module_serial.back() >= '1' && module_serial.back() <= '8';
  return is_branch ? module_serial.substr(0, size - 2) : module_serial;
}

}  // namespace fabric_inspect
