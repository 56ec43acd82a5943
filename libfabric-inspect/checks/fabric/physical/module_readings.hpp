// What a module's readings mean, beside its own limits and beside those of the far end.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "checks/fabric/check_context.hpp"
#include "model/physical.hpp"

namespace fabric_inspect::checks {

/// Null where the port's module was not read.
const Gauges* module_at(const CheckContext& context, PortRef port);

/// By lane, with nothing for a lane that is not in use. Unused lanes, and all of a link that is down, read 0.
std::vector<std::optional<double>> lanes_in_use(const CheckContext& context, PortRef port, Gauge gauge);

/// A value beyond a limit of its module.
struct Excursion {
  const ModuleMonitor* monitor;
  std::optional<std::size_t> lane;
  double value;
  double limit;
  bool is_alarm;

  bool is_low() const { return value < limit; }
  /// "receive power -9.28 dBm on lane 2, below its alarm limit of -8.39 dBm".
  std::string describe() const;
  std::string remedy(std::string_view place) const;
};

/// Alarms first.
std::vector<Excursion> excursions_at(const CheckContext& context, PortRef port);

/// Whether the record is from well before the fabric's own reading, as that of another run in ibdiagnet's folder.
bool is_old_record(const CheckContext& context, const Gauges& module);

/// "NVIDIA MMA4Z00-NS, serial MT2412FT00123", with the date of a record that is older than the fabric's.
std::string describe_module(const CheckContext& context, const Gauges& module);
/// "-9.28 dBm", or "no light".
std::string describe_light(double dbm);

}  // namespace fabric_inspect::checks
