#include "rtt/station.hpp"

#include "host/name.hpp"
#include "rtt/socket.hpp"
#include "verbs/devices.hpp"

namespace fabric_inspect::rtt {

std::optional<unsigned> Station::settle_near(const std::string& adapter, std::optional<unsigned> taken) const {
  // Ranks on one host pick from one order, each at its own seat, and so never meet while there are enough CPUs.
  const bool avoids = taken && (seats == 1 || is_crowded());
  const host::CpuList best =
      host::choose_polling_cpus(machine, adapter, cpus, seat + 1, avoids ? host::CpuList{*taken} : host::CpuList{});
  if (best.empty()) return std::nullopt;
  const unsigned cpu = best[avoids ? 0 : seat % best.size()];
  return host::run_on_cpus({cpu}) ? std::optional(cpu) : std::nullopt;
}

Station this_station() {
  return {.host = host::this_host_name(),
          .ports = verbs::list_device_ports(),
          .machine = host::read_this_machine(),
          .cpus = host::given_cpus()};
}

}  // namespace fabric_inspect::rtt
